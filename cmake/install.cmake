# The installed tree and its packages. Everything finds the library by a relative path, so the tree may be moved.
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(compat_folder ${CMAKE_INSTALL_LIBDIR}/aureole/compat)
set_property(TARGET aureole APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
if(SKBUILD)  # a wheel holds no links, so ADDA's names are copies of the program, two folders below the library
  set_property(TARGET aureole APPEND PROPERTY INSTALL_RPATH $ORIGIN/../..)
endif()
install(TARGETS aureole)
install(TARGETS ddscat RUNTIME DESTINATION ${compat_folder})

file(RELATIVE_PATH compat_to_bin ${CMAKE_INSTALL_FULL_LIBDIR}/aureole/compat ${CMAKE_INSTALL_FULL_BINDIR})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/package/compat)
foreach(name adda adda_mpi adda_ocl)
  file(CREATE_LINK ${compat_to_bin}/aureole ${PROJECT_BINARY_DIR}/package/compat/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/package/compat/${name} DESTINATION ${compat_folder})
endforeach()

add_custom_command(OUTPUT package/aureole.1 package/aureole.bash DEPENDS aureole aureole_library
                   COMMAND aureole -h man > package/aureole.1 COMMAND aureole -h bash > package/aureole.bash)
add_custom_target(help_pages ALL DEPENDS package/aureole.1 package/aureole.bash)
install(FILES ${PROJECT_BINARY_DIR}/package/aureole.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/package/aureole.bash RENAME aureole
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

if(SKBUILD)
  install(TARGETS aureole_library)
  return()
endif()

install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY doc examples TYPE DOC)
target_link_libraries(aureole_library INTERFACE $<INSTALL_INTERFACE:fmt::fmt>)
install(TARGETS aureole_library EXPORT aureole INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(CODE "set(SOURCE \"${PROJECT_SOURCE_DIR}/src\")
              get_filename_component(TARGET \"${CMAKE_INSTALL_INCLUDEDIR}/aureole\" ABSOLUTE BASE_DIR \"\${CMAKE_INSTALL_PREFIX}\")
              include(\"${PROJECT_SOURCE_DIR}/cmake/install_headers.cmake\")")
install(EXPORT aureole NAMESPACE aureole:: FILE aureoleTargets.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/aureole)
write_basic_package_version_file(package/aureoleConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/aureoleConfig.cmake ${PROJECT_BINARY_DIR}/package/aureoleConfigVersion.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/aureole)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The aureole project")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libfmt-dev)  # for the headers
include(CPack)
