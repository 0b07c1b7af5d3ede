# Installs the build and moves it to ${scratch}/prefix, for the tests that require the fixture `package`.
# test_subprojects.py builds the library anew, so scripts/test-subprojects runs it, and ctest does not.
set(scratch "${CMAKE_CURRENT_BINARY_DIR}/scratch")
add_test(NAME package.install
         COMMAND "${CMAKE_COMMAND}" "-DBUILD=${PROJECT_BINARY_DIR}" -DCONFIG=$<CONFIG> "-DSCRATCH=${scratch}"
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/install_and_move.cmake")
set_tests_properties(package.install PROPERTIES FIXTURES_SETUP package LABELS package)

set(environment ${SELVAGE_TEST_ENVIRONMENT} PYTHONDONTWRITEBYTECODE=1 MPIEXEC_TIMEOUT=120
                "MPIEXEC=${MPIEXEC_EXECUTABLE}" "MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}"
                "CMAKE=${CMAKE_COMMAND}" "CPACK=${CMAKE_CPACK_COMMAND}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
                "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}" "CXXFLAGS=${CMAKE_CXX_FLAGS}"
                "BUILD=${PROJECT_BINARY_DIR}" "PREFIX=${scratch}/prefix" "SELVAGE_VERSION=${PROJECT_VERSION}")
selvage_python_tests(package TIMEOUT 600 ENVIRONMENT ${environment} TOPICS archives headers installed)
set_tests_properties(package.archives package.headers package.installed PROPERTIES FIXTURES_REQUIRED package)
set_property(TEST package.archives package.headers APPEND PROPERTY LABELS long)

# nvcc cannot check syntax alone.
if(Kokkos_ENABLE_CUDA)
  set_tests_properties(package.headers PROPERTIES DISABLED ON)
endif()

if(SELVAGE_BUILD_APPS AND SELVAGE_WITH_HDF5 AND NOT IS_ABSOLUTE "${CMAKE_INSTALL_BINDIR}")
  foreach(program selvage selvage-bench)
    selvage_mpi_run(package.${program} RANKS 1 COMMAND "${scratch}/prefix/${CMAKE_INSTALL_BINDIR}/${program}" --help)
    set_tests_properties(package.${program}.np1 PROPERTIES FIXTURES_REQUIRED package)
  endforeach()
  # Outside this tree, nothing keeps the driver's parsers away from nvcc.
  if(NOT Kokkos_ENABLE_CUDA)
    selvage_python_tests(package TIMEOUT 600 ENVIRONMENT ${environment} TOPICS mini_app)
    set_tests_properties(package.mini_app PROPERTIES FIXTURES_REQUIRED package LABELS "package;long")
  endif()
endif()

# Never built: it gives clang-tidy a compile command for the sources that the tests compile.
add_library(selvage_consumer_source OBJECT EXCLUDE_FROM_ALL consumer/main.cpp narrowing.cpp)
target_link_libraries(selvage_consumer_source PRIVATE selvage)
