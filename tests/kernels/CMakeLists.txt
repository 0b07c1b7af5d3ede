selvage_test_program(kernels chain_test.cpp copy_list_test.cpp exact_sum_test.cpp for_each_test.cpp random_copies_test.cpp)
selvage_mpi_run(kernels RANKS 1 COMMAND $<TARGET_FILE:test-kernels>)
selvage_sanitized_run(kernels address PROGRAM test-kernels RANKS 1)
if(TEST kernels.address.np1)
  set_property(TEST kernels.address.np1 PROPERTY DEPENDS kernels.np1)  # it then finds its kernels in the cache
endif()
selvage_sanitized_run(kernels thread PROGRAM test-kernels RANKS 1 ARGUMENTS --gtest_filter=CopyList.Random*
                      ENVIRONMENT SELVAGE_TEST_PERCENT=2)

selvage_test_program(device-kernels device_copies_test.cpp device_threads_test.cpp)
selvage_mpi_run(device-kernels RANKS 1 COMMAND $<TARGET_FILE:test-device-kernels>)
