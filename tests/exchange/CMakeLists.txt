selvage_mpi_test(exchange SOURCES grid_test.cpp TRANSPORTS mpi shared)
