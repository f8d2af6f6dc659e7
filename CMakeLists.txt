cmake_minimum_required(VERSION 3.22)
project(aureole VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Discrete-dipole simulator of light scattering")

option(AUREOLE_OPENCL "Build the OpenCL part if its libraries are found" ON)
option(AUREOLE_MPI "Build the MPI part if its library is found" ON)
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
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -ffp-contract=fast -fno-math-errno -fno-semantic-interposition)
# Complex products without the recovery of infinities that C asks for: non-finite values stop a run anyway.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fcx-fortran-rules> $<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>)

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3)
find_path(XXHASH_HEADER xxhash.h REQUIRED)
pkg_check_modules(GSL REQUIRED IMPORTED_TARGET gsl)

add_subdirectory(src)

if(AUREOLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
