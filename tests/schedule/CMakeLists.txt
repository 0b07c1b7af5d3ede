selvage_serial_test(schedule schedule_test.cpp)
