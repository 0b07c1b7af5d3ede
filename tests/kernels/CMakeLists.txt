add_executable(test-kernels chain_test.cpp copy_list_test.cpp for_each_test.cpp)
target_link_libraries(test-kernels PRIVATE selvage_mpi_main)
selvage_mpi_run(kernels RANKS 1 COMMAND $<TARGET_FILE:test-kernels>)
