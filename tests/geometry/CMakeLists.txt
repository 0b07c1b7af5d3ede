selvage_serial_test(geometry boundary_test.cpp box_set_test.cpp decomposition_test.cpp)
