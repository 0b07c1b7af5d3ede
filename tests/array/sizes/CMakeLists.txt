selvage_test_program(sizes movement_test.cpp program_test.cpp reduction_test.cpp stencil_test.cpp)
selvage_mpi_run(sizes RANKS 1 2 COMMAND $<TARGET_FILE:test-sizes>)
