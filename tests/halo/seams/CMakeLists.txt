selvage_mpi_test(seams TRANSPORTS shared mpi
                 SOURCES error_test.cpp example_test.cpp holes_test.cpp manual_test.cpp plan_test.cpp
                         property_test.cpp worlds.cpp ../../support/allocations.cpp)
