# Chooses between a static and a shared library, apart from the rest of a larger project if need be.
set(SELVAGE_SHARED_LIBS "" CACHE STRING "Build a shared library: ON or OFF; if empty, as BUILD_SHARED_LIBS says")
if(NOT SELVAGE_SHARED_LIBS STREQUAL "")
  set(BUILD_SHARED_LIBS ${SELVAGE_SHARED_LIBS})
endif()

if(BUILD_SHARED_LIBS)
  foreach(core Kokkos::kokkoscore trilinos_kokkoscore)
    if(TARGET ${core})
      get_target_property(type ${core} TYPE)
      if(type STREQUAL "STATIC_LIBRARY")
        message(FATAL_ERROR "A shared Selvage needs a shared Kokkos, or the library and the program would each "
                            "have a Kokkos of their own. This Kokkos is static: build it with "
                            "-DBUILD_SHARED_LIBS=ON, or Selvage with -DSELVAGE_SHARED_LIBS=OFF.")
      endif()
    endif()
  endforeach()
endif()
