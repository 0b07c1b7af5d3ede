selvage_mpi_test(transport SOURCES buffer_pool_test.cpp memory_limits_test.cpp shared_window_test.cpp transport_test.cpp
                 TRANSPORTS mpi shared)
