selvage_mpi_test(transport SOURCES transport_test.cpp TRANSPORTS mpi shared)
