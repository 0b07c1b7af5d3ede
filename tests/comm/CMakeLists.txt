selvage_mpi_test(transport TRANSPORTS mpi shared
                 SOURCES buffer_pool_test.cpp device_choice_test.cpp memory_limits_test.cpp shared_window_test.cpp
                         transport_test.cpp)
