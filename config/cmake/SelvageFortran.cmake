# Sets SELVAGE_WITH_FORTRAN, and enables Fortran if the module can be built. FC or CMAKE_Fortran_COMPILER says with
# what. Inside a larger project, AUTO builds it only if that project has enabled Fortran.
set(SELVAGE_FORTRAN AUTO CACHE STRING "Build the Fortran module, which needs gfortran: AUTO, ON or OFF")
set_property(CACHE SELVAGE_FORTRAN PROPERTY STRINGS AUTO ON OFF)

set(SELVAGE_WITH_FORTRAN OFF)
set(_selvage_lack "")
if(NOT SELVAGE_FORTRAN)
  set(_selvage_lack "SELVAGE_FORTRAN is OFF")
elseif(NOT CMAKE_Fortran_COMPILER_LOADED AND NOT PROJECT_IS_TOP_LEVEL)
  set(_selvage_lack "the project that includes Selvage has not enabled Fortran")
elseif(NOT CMAKE_Fortran_COMPILER_LOADED)
  if(NOT CMAKE_Fortran_COMPILER)
    unset(CMAKE_Fortran_COMPILER CACHE)  # one may have been installed since
  endif()
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  else()
    set(_selvage_lack "no Fortran compiler was found; set FC")
  endif()
endif()

if(NOT _selvage_lack AND NOT (CMAKE_Fortran_COMPILER_ID STREQUAL "GNU" AND CMAKE_Fortran_COMPILER_VERSION VERSION_GREATER_EQUAL 12))
  set(_selvage_lack "it needs gfortran 12 or later, not ${CMAKE_Fortran_COMPILER_ID} ${CMAKE_Fortran_COMPILER_VERSION}")
endif()

if(NOT _selvage_lack)
  find_package(MPI QUIET COMPONENTS Fortran)
  # The Fortran libraries of one MPI include its C library.
  set(_selvage_unshared ${MPI_CXX_LIBRARIES})
  list(REMOVE_ITEM _selvage_unshared ${MPI_Fortran_LIBRARIES} "")
  if(NOT MPI_Fortran_FOUND OR NOT MPI_Fortran_HAVE_F08_MODULE)
    set(_selvage_lack "MPI's module mpi_f08 was not found; set MPI_Fortran_COMPILER")
  elseif(MPI_CXX_LIBRARIES AND MPI_Fortran_LIBRARIES AND _selvage_unshared STREQUAL MPI_CXX_LIBRARIES)
    set(_selvage_lack "${MPI_Fortran_COMPILER} is of another MPI than ${MPI_CXX_COMPILER}; set MPI_Fortran_COMPILER")
  else()
    set(SELVAGE_WITH_FORTRAN ON)
  endif()
endif()

if(SELVAGE_WITH_FORTRAN)
  # MPICH gives options that compilers of other languages refuse.
  set_property(TARGET MPI::MPI_Fortran PROPERTY INTERFACE_COMPILE_OPTIONS
               "$<$<COMPILE_LANGUAGE:Fortran>:${MPI_Fortran_COMPILE_OPTIONS}>")
  if(PROJECT_IS_TOP_LEVEL)
    add_compile_options($<$<COMPILE_LANGUAGE:Fortran>:-std=f2018>)
  endif()
elseif(SELVAGE_FORTRAN AND NOT SELVAGE_FORTRAN STREQUAL "AUTO")
  message(FATAL_ERROR "SELVAGE_FORTRAN is ON, but ${_selvage_lack}")
else()
  message(STATUS "Selvage leaves out the Fortran module: ${_selvage_lack}")
endif()
