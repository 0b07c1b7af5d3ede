selvage_mpi_test(runtime SOURCES executable_test.cpp)
