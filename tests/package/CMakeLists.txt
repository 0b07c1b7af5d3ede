# Installs the build, then builds and runs an outside project against what was installed.
set(scratch "${CMAKE_CURRENT_BINARY_DIR}/scratch")

add_test(NAME package.clean COMMAND "${CMAKE_COMMAND}" -E rm -rf "${scratch}")
add_test(NAME package.install
         COMMAND "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}" --config $<CONFIG> --prefix "${scratch}/prefix")
add_test(NAME package.build
         COMMAND "${CMAKE_CTEST_COMMAND}" --build-and-test "${CMAKE_CURRENT_SOURCE_DIR}/consumer" "${scratch}/build"
                 --build-generator "${CMAKE_GENERATOR}" --build-config $<CONFIG>
                 --build-options "-DCMAKE_PREFIX_PATH=${scratch}/prefix;${CMAKE_PREFIX_PATH}"
                                 "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$<1:${scratch}>"
                                 "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}"
                                 "-DMPI_CXX_COMPILER=${MPI_CXX_COMPILER}" "-DHDF5_ROOT=${HDF5_ROOT}"
                                 "-Dfmt_DIR=${fmt_DIR}")
selvage_mpi_run(package.run RANKS 3 COMMAND "${scratch}/consumer")

set_tests_properties(package.clean PROPERTIES FIXTURES_SETUP no_package)
set_tests_properties(package.install PROPERTIES FIXTURES_REQUIRED no_package FIXTURES_SETUP package)
set_tests_properties(package.build PROPERTIES FIXTURES_REQUIRED package FIXTURES_SETUP consumer TIMEOUT 600)
set_tests_properties(package.run.np3 PROPERTIES FIXTURES_REQUIRED consumer WORKING_DIRECTORY "${scratch}")

if(SELVAGE_BUILD_APPS AND SELVAGE_WITH_HDF5 AND NOT IS_ABSOLUTE "${CMAKE_INSTALL_BINDIR}")
  foreach(program selvage selvage-bench)
    selvage_mpi_run(package.${program} RANKS 1 COMMAND "${scratch}/prefix/${CMAKE_INSTALL_BINDIR}/${program}" --help)
    set_tests_properties(package.${program}.np1 PROPERTIES FIXTURES_REQUIRED package)
  endforeach()
endif()

# Never built: it gives clang-tidy a compile command for the outside project's source.
add_library(selvage_consumer_source OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(selvage_consumer_source PRIVATE selvage)
