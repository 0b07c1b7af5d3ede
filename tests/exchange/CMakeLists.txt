selvage_mpi_test(reducer TRANSPORTS mpi shared SOURCES reducer_test.cpp ../support/allocations.cpp)

add_subdirectory(device)
