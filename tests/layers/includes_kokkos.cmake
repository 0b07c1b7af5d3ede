# Prints those of FILES that the build takes to include Kokkos.
cmake_minimum_required(VERSION 3.24)
include("${CMAKE_CURRENT_LIST_DIR}/../../config/cmake/SelvageIncludes.cmake")
foreach(file IN LISTS FILES)
  selvage_includes_kokkos(found "${file}")
  if(found)
    message(NOTICE "${file}")
  endif()
endforeach()
