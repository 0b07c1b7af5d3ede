selvage_mpi_test(bindings SOURCES c/checkpoint_test.cpp c/error_test.cpp c/halo_test.cpp c/movement_test.cpp
                                  c/seam_test.cpp ../support/allocations.cpp)

add_executable(tour-c c/tour.c)
target_link_libraries(tour-c PRIVATE selvage::selvage)
target_compile_options(tour-c PRIVATE -pedantic-errors -Wstrict-prototypes)
set_target_properties(tour-c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
selvage_mpi_run(bindings.tour-c RANKS 1 4 COMMAND $<TARGET_FILE:tour-c>)

if(SELVAGE_WITH_FORTRAN)
  add_executable(tour-fortran fortran/tour.f90)
  add_executable(test-fortran fortran/checks.f90 fortran/error_tests.f90 fortran/halo_tests.f90
                              fortran/kind_tests.f90 fortran/main.f90 fortran/movement_tests.f90
                              fortran/seam_tests.f90)
  foreach(program tour-fortran test-fortran)
    target_link_libraries(${program} PRIVATE selvage::fortran)
    # Moving data is exact, so reals are compared.
    target_compile_options(${program} PRIVATE -Wno-compare-reals -fcheck=bounds)
  endforeach()
  # Optimising the tests takes long, and has gfortran 12 warn of its own descriptors.
  target_compile_options(test-fortran PRIVATE -O0)
  selvage_mpi_run(bindings.tour-fortran RANKS 1 4 COMMAND $<TARGET_FILE:tour-fortran>)
  selvage_mpi_run(bindings.fortran RANKS 1 2 3 4 5 COMMAND $<TARGET_FILE:test-fortran>)
endif()

set(environment ${SELVAGE_TEST_ENVIRONMENT} PYTHONDONTWRITEBYTECODE=1 MPIEXEC_TIMEOUT=120
                "MPIEXEC=${MPIEXEC_EXECUTABLE}" "MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}"
                "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/package:${PROJECT_SOURCE_DIR}/tests/programs"
                "CMAKE=${CMAKE_COMMAND}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "CC=${CMAKE_C_COMPILER}"
                "CXX=${CMAKE_CXX_COMPILER}" "CXXFLAGS=${CMAKE_CXX_FLAGS}" "PROGRAMS=$<TARGET_FILE_DIR:tour-c>"
                "PREFIX=${PROJECT_BINARY_DIR}/tests/package/scratch/prefix")
if(SELVAGE_WITH_FORTRAN)
  list(APPEND environment "FC=${CMAKE_Fortran_COMPILER}" "MPIFORT=${MPI_Fortran_COMPILER}")
endif()
selvage_python_tests(bindings TIMEOUT 600 ENVIRONMENT ${environment} TOPICS projects)
set_tests_properties(bindings.projects PROPERTIES FIXTURES_REQUIRED package)
if(SELVAGE_WITH_HDF5)
  selvage_python_tests(bindings TIMEOUT 300 ENVIRONMENT ${environment} TOPICS restart)
endif()

if(SELVAGE_WITH_PYTHON)
  add_subdirectory(python)
endif()
