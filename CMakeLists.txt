cmake_minimum_required(VERSION 3.24)

# FindHDF5 needs the C language.
project(Selvage VERSION 1.1.0 DESCRIPTION "Halo exchange for sharded arrays" LANGUAGES C CXX)

option(SELVAGE_BUILD_APPS "Build the selvage command, the examples and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(SELVAGE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
# This makes a first build quicker, and later ones slower, since ccache then keeps nothing.
option(SELVAGE_PRECOMPILE "Precompile the headers that the library and the tests include most" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  add_compile_options(-Wall -Wextra -Wshadow)
  find_program(SELVAGE_CCACHE ccache)
  if(SELVAGE_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER "${SELVAGE_CCACHE}")
  endif()
elseif(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)  # quicker for those who do not edit Selvage
endif()

# Installed programs find a shared Selvage beside them, and other libraries where the build found them.
include(GNUInstallDirs)
file(RELATIVE_PATH libraries_from_programs "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN/${libraries_from_programs}")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
# A larger project may build these itself.
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
endif()
if(NOT TARGET fmt::fmt-header-only)
  find_package(fmt REQUIRED)
endif()
include(config/cmake/SelvageSameMpi.cmake)
include(config/cmake/SelvageHdf5.cmake)
include(config/cmake/SelvageNetcdf.cmake)
include(config/cmake/SelvageKokkos.cmake)
include(config/cmake/SelvageNvrtc.cmake)
include(config/cmake/SelvageNccl.cmake)
include(config/cmake/SelvageShared.cmake)
include(config/cmake/SelvageFortran.cmake)
include(config/cmake/SelvagePython.cmake)

if(Kokkos_ENABLE_CUDA)
  include_directories(BEFORE config/nvcc)
endif()

add_subdirectory(src)
include(config/cmake/SelvageInstall.cmake)

if(SELVAGE_BUILD_APPS)
  add_subdirectory(apps)
endif()
if(SELVAGE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(config/cmake/SelvageUnits.cmake)
selvage_arrange_units()
