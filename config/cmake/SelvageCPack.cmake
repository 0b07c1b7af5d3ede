# What `cpack` makes of the installed files: a tarball, and with -G DEB a Debian package.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_NAME selvage)
set(CPACK_PACKAGE_VENDOR Selvage)
set(CPACK_PACKAGE_CONTACT "The Selvage project" CACHE STRING "The maintainer that a package names")
set(CPACK_PACKAGE_DESCRIPTION
    "A halo-exchange runtime on MPI and Kokkos: its library, headers and programs,\nfor CMake and pkg-config.")
set(CPACK_PACKAGE_FILE_NAME "selvage-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git(/|$)" "/build/" "/__pycache__/" "/\\.[a-z]+_cache/")
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# A header of each library that a user's build needs too. The package depends on the packages that own them.
function(_selvage_needs_header header)
  find_file(path ${header} PATHS ${ARGN} ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} NO_DEFAULT_PATH NO_CACHE)
  if(path)
    file(REAL_PATH "${path}" path)
    set(CPACK_SELVAGE_HEADERS ${CPACK_SELVAGE_HEADERS} "${path}" PARENT_SCOPE)
  endif()
endfunction()

_selvage_needs_header(mpi.h ${MPI_CXX_INCLUDE_DIRS} ${MPI_CXX_COMPILER_INCLUDE_DIRS})
get_property(kokkos_folders TARGET Kokkos::kokkos PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
_selvage_needs_header(Kokkos_Core.hpp ${kokkos_folders} ${Kokkos_INCLUDE_DIRS})
if(SELVAGE_WITH_HDF5)
  _selvage_needs_header(hdf5.h ${HDF5_INCLUDE_DIRS})
  _selvage_needs_header(zlib.h ${ZLIB_INCLUDE_DIRS})
endif()
if(SELVAGE_WITH_NCCL)
  _selvage_needs_header(nccl.h "${SELVAGE_NCCL_INCLUDE}")
endif()
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/SelvageDebianDepends.cmake")

include(CPack)
