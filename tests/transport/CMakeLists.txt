selvage_mpi_test(transport SOURCES memory_limits_test.cpp transport_test.cpp TRANSPORTS mpi shared)
