selvage_mpi_test(array TRANSPORTS mpi shared
                 SOURCES array_test.cpp long_run_test.cpp overlap_test.cpp property_test.cpp rotate_test.cpp slice_test.cpp
                         ../support/allocations.cpp)
selvage_sanitized_run(array thread PROGRAM test-array RANKS 2 ARGUMENTS --gtest_filter=Property.*)

selvage_test_executable(lifetime lifetime_main.cpp)
foreach(scenario outlive_mpi outlive_runtime all_ranks_throw)
  selvage_mpi_run(lifetime.${scenario} RANKS 1 3 COMMAND $<TARGET_FILE:test-lifetime> ${scenario})
  selvage_sanitized_run(lifetime.${scenario} address PROGRAM test-lifetime RANKS 3 ARGUMENTS ${scenario})
endforeach()

add_subdirectory(cuda)
add_subdirectory(plans)
add_subdirectory(sizes)
