selvage_mpi_test(array TRANSPORTS mpi shared
                 SOURCES array_test.cpp long_run_test.cpp overlap_test.cpp property_test.cpp rotate_test.cpp slice_test.cpp
                         ../support/allocations.cpp)

add_executable(test-lifetime lifetime_main.cpp)
target_link_libraries(test-lifetime PRIVATE selvage_test_support)
foreach(scenario outlive_mpi outlive_runtime all_ranks_throw)
  selvage_mpi_run(lifetime.${scenario} RANKS 1 3 COMMAND $<TARGET_FILE:test-lifetime> ${scenario})
endforeach()

add_subdirectory(plans)
add_subdirectory(sizes)
