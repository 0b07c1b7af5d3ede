selvage_serial_test(schedule reshaping_test.cpp schedule_test.cpp)
