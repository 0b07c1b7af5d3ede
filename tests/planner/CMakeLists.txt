selvage_serial_test(planner rounds_test.cpp simplify_test.cpp staging_test.cpp)
