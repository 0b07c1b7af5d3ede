selvage_mpi_test(reducer TRANSPORTS mpi shared SOURCES reducer_test.cpp ../support/allocations.cpp)
selvage_sanitized_run(reducer thread PROGRAM test-reducer RANKS 2)

add_subdirectory(device)
