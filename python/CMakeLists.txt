find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3.1 CONFIG REQUIRED)

# From Python 3.12 on, the module uses the stable interface and so serves all later versions.
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS binding.cpp binding_dataset.cpp binding_gradient.cpp
                    binding_request.cpp)
compile_by_folder(_core)
target_link_libraries(_core PRIVATE aureole_library)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY aureole INSTALL_RPATH $ORIGIN/../../lib)

if(SKBUILD)  # the package is in <prefix>/lib/python3.x/site-packages
  set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/../../../../lib)
  install(TARGETS _core DESTINATION aureole)
  return()
endif()
# With links to the sources beside the module, build/python can be put on PYTHONPATH.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/aureole)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} aureole/*.py aureole/plot)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source} SYMBOLIC)
endforeach()
