# Kernels are compiled once per instruction set. Their objects are linked last and in ascending order, so that an inline
# function which several files share is always taken from the one with the fewest demands on the processor.
set(kernel_sources linalg/host_kernels.cpp linalg/fold_kernels.cpp matvec/fused/stages.cpp matvec/fused/convolution.cpp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT AUREOLE_SANITIZE)
  set(detection core/instruction_set_x86.cpp)
  set(instruction_sets baseline avx2 avx512)
else()
  set(detection core/instruction_set_other.cpp matvec/baseline_only.cpp)
  set(instruction_sets baseline)
endif()
set(baseline_options -DAUREOLE_VECTOR_BYTES=16)
set(avx2_options -DAUREOLE_VECTOR_BYTES=32 -mavx2 -mfma)
set(avx512_options -DAUREOLE_VECTOR_BYTES=64 -mavx512f -mavx512dq -mfma -mprefer-vector-width=512)
if(AUREOLE_SANITIZED_KERNELS)  # which of the three the sanitizers' one family is compiled as
  set(baseline_options ${${AUREOLE_SANITIZED_KERNELS}_options})
endif()

file(GLOB library_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} core/*.cpp parallel/*.cpp shapes/*.cpp
     physics/*.cpp linalg/*.cpp solvers/*.cpp matvec/*.cpp observables/*.cpp model/*.cpp tuning/*.cpp
     system/*.cpp results/*.cpp gradients/*.cpp jobs/*.cpp io/*.cpp ddscat/*.cpp cli/*.cpp api/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "instruction_set_|baseline_only|_kernels|mpi_communicator|hdf5_|netcdf_|assimp_|cli/main")

add_library(aureole_common OBJECT ${library_sources} ${detection})
compile_by_folder(aureole_common)
target_include_directories(aureole_common PUBLIC . PRIVATE ${XXHASH_HEADER})
target_compile_definitions(aureole_common PRIVATE AUREOLE_VERSION="${PROJECT_VERSION}")
target_link_libraries(aureole_common PUBLIC fmt::fmt TBB::tbb nlohmann_json::nlohmann_json PkgConfig::FFTW PkgConfig::GSL PkgConfig::YAML)

add_library(aureole_library SHARED $<TARGET_OBJECTS:aureole_common>)
set_target_properties(aureole_library PROPERTIES OUTPUT_NAME aureole EXPORT_NAME aureole INSTALL_RPATH "")
target_compile_features(aureole_library PUBLIC cxx_std_23)
target_include_directories(aureole_library PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(aureole_library PUBLIC $<BUILD_INTERFACE:fmt::fmt> PRIVATE TBB::tbb PkgConfig::FFTW PkgConfig::GSL PkgConfig::YAML ${CMAKE_DL_LIBS})
target_link_options(aureole_library PRIVATE -Wl,-Bsymbolic-functions)
foreach(set IN LISTS instruction_sets)
  add_library(aureole_${set} OBJECT ${kernel_sources})
  target_include_directories(aureole_${set} PRIVATE .)
  target_compile_options(aureole_${set} PRIVATE $<IF:$<BOOL:${AUREOLE_SANITIZE}>,-O1,-O3> -DAUREOLE_ISA=${set} ${${set}_options})
  target_link_libraries(aureole_${set} PRIVATE fmt::fmt)
  target_sources(aureole_library PRIVATE $<TARGET_OBJECTS:aureole_${set}>)
endforeach()

add_library(aureole_main OBJECT cli/main.cpp)
target_link_libraries(aureole_main PUBLIC aureole_library)
add_executable(aureole)
target_link_libraries(aureole PRIVATE aureole_main)
# This name is a program and not a link, since some of DDSCAT's clients follow links before they start it.
add_executable(ddscat)
target_link_libraries(ddscat PRIVATE aureole_main)
set_target_properties(ddscat PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/compat
                                        INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/../..")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/compat)
foreach(name adda adda_mpi adda_ocl)
  file(CREATE_LINK ../aureole ${PROJECT_BINARY_DIR}/compat/${name} SYMBOLIC)
endforeach()

# Optional parts are modules beside the library, loaded only by the runs that use them.
function(add_part name)
  add_library(aureole_${name} MODULE ${ARGN})
  target_link_libraries(aureole_${name} PRIVATE aureole_library)
  set_target_properties(aureole_${name} PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS aureole_${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

if(AUREOLE_MPI)
  find_package(MPI COMPONENTS C)
endif()
if(AUREOLE_MPI AND MPI_FOUND)
  add_part(mpi parallel/mpi_communicator.cpp)
  target_link_libraries(aureole_mpi PRIVATE MPI::MPI_C)
  target_compile_definitions(aureole_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()

if(AUREOLE_OPENCL)
  find_package(OpenCL)
  find_path(OPENCL_BINDINGS CL/opencl.hpp)
  pkg_check_modules(OPENCL_LIBRARIES IMPORTED_TARGET clFFT clblast)
endif()
if(AUREOLE_OPENCL AND OpenCL_FOUND AND OPENCL_BINDINGS AND OPENCL_LIBRARIES_FOUND)
  file(GLOB opencl_sources CONFIGURE_DEPENDS ocl/*.cpp)
  list(FILTER opencl_sources EXCLUDE REGEX "/(opencl|program_cache).cpp$")
  add_library(aureole_opencl_base OBJECT ocl/opencl.cpp ocl/program_cache.cpp)
  target_link_libraries(aureole_opencl_base PUBLIC aureole_library OpenCL::OpenCL)
  target_compile_definitions(aureole_opencl_base PUBLIC CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120
                                                        CL_HPP_MINIMUM_OPENCL_VERSION=120)
  file(GLOB opencl_kernels CONFIGURE_DEPENDS ocl/*.cl)
  add_custom_command(
    OUTPUT kernel_sources.cpp DEPENDS ${opencl_kernels}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=kernel_sources.cpp -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/ocl
            -P ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake)
  add_part(opencl ${opencl_sources} kernel_sources.cpp)
  compile_by_folder(aureole_opencl)
  target_link_libraries(aureole_opencl PRIVATE aureole_opencl_base PkgConfig::OPENCL_LIBRARIES TBB::tbb ${CMAKE_DL_LIBS})

  # The module starts copies of this program, from its own folder, to compile kernels side by side.
  add_executable(aureole_compiler ocl/compiler/main.cpp)
  target_link_libraries(aureole_compiler PRIVATE aureole_opencl_base)
  set_target_properties(aureole_compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
                                                    INSTALL_RPATH $ORIGIN)
  add_dependencies(aureole_opencl aureole_compiler)
  install(TARGETS aureole_compiler RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR})
elseif(AUREOLE_OPENCL)
  message(STATUS "OpenCL, its C++ bindings, clFFT or CLBlast is missing: building without the OpenCL part")
endif()

if(AUREOLE_HDF5)
  find_package(HDF5 COMPONENTS C)
endif()
if(AUREOLE_HDF5 AND HDF5_FOUND)
  add_part(hdf5 io/hdf5_t_matrix.cpp)
  target_link_libraries(aureole_hdf5 PRIVATE HDF5::HDF5)
endif()

if(AUREOLE_NETCDF)
  pkg_check_modules(NETCDF IMPORTED_TARGET netcdf)
endif()
if(AUREOLE_NETCDF AND NETCDF_FOUND)
  add_part(netcdf io/netcdf_results.cpp)
  target_link_libraries(aureole_netcdf PRIVATE PkgConfig::NETCDF)
endif()

if(AUREOLE_MESH)
  pkg_check_modules(ASSIMP IMPORTED_TARGET assimp)
endif()
if(AUREOLE_MESH AND ASSIMP_FOUND)
  add_part(mesh shapes/assimp_reader.cpp)
  target_link_libraries(aureole_mesh PRIVATE PkgConfig::ASSIMP)
endif()
