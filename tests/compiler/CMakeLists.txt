selvage_serial_test(compiler pairing_test.cpp rounds_test.cpp simplify_test.cpp staging_test.cpp)
