# Defines selvage::kokkos from a Kokkos that has been found. Debian's Kokkos::kokkos names an include folder
# that does not exist, while the variables of its Trilinos-style package are right.
if(NOT TARGET selvage::kokkos)
  add_library(selvage::kokkos INTERFACE IMPORTED)
  if("trilinos_kokkoscore" IN_LIST Kokkos_LIBRARIES)
    get_target_property(_selvage_kokkos_core trilinos_kokkoscore LOCATION)
    target_include_directories(selvage::kokkos INTERFACE ${Kokkos_INCLUDE_DIRS})
    target_link_libraries(selvage::kokkos INTERFACE "${_selvage_kokkos_core}" ${CMAKE_DL_LIBS})
    unset(_selvage_kokkos_core)
  else()
    target_link_libraries(selvage::kokkos INTERFACE Kokkos::kokkos)
  endif()
endif()
