cmake_minimum_required(VERSION 3.22)
project(aureole VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Discrete-dipole simulator of light scattering")

option(AUREOLE_OPENCL "Build the OpenCL part if its libraries are found" ON)
option(AUREOLE_MPI "Build the MPI part if its library is found" ON)
option(AUREOLE_HDF5 "Build the HDF5 part if its library is found" ON)
option(AUREOLE_NETCDF "Build the netCDF part if its library is found" ON)
option(AUREOLE_MESH "Build the mesh part if its library is found" ON)
option(AUREOLE_PYTHON "Build the Python package, in build/python" OFF)
option(AUREOLE_SANITIZE "Check addresses and undefined behaviour at run time" OFF)
option(AUREOLE_TESTS "Build the tests and benchmarks" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE -O2)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -ffp-contract=fast -fno-math-errno -fno-semantic-interposition)
# Complex products without the recovery of infinities that C asks for: non-finite values stop a run anyway.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fcx-fortran-rules> $<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>)

if(AUREOLE_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE -O0)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3)
find_path(XXHASH_HEADER xxhash.h REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-cpp)
pkg_check_modules(GSL REQUIRED IMPORTED_TARGET gsl)

if(SKBUILD)  # a wheel's data go to the environment's prefix, so it holds the same tree as any installation
  set(CMAKE_INSTALL_BINDIR ${SKBUILD_DATA_DIR}/bin)
  set(CMAKE_INSTALL_LIBDIR ${SKBUILD_DATA_DIR}/lib)
  set(CMAKE_INSTALL_DATAROOTDIR ${SKBUILD_DATA_DIR}/share)
endif()
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where the library, its parts and ADDA's names go")
include(GNUInstallDirs)
# One search path serves both trees. To change it at installation, CMake would pad the build's with empty entries, which
# mean the working folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH $ORIGIN/lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_subdirectory(src)
include(cmake/install.cmake)

if(AUREOLE_PYTHON)
  add_subdirectory(python)
endif()

if(AUREOLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
