selvage_serial_test(compiler lowering_test.cpp pairing_test.cpp rounds_test.cpp simplify_test.cpp sweep_test.cpp
                    verifier_test.cpp)
