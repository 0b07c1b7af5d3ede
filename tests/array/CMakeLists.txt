selvage_mpi_test(array TRANSPORTS mpi shared
                 SOURCES array_test.cpp property_test.cpp rotate_test.cpp slice_test.cpp ../support/allocations.cpp)

add_executable(test-lifetime lifetime_main.cpp)
target_link_libraries(test-lifetime PRIVATE selvage_test_support)
foreach(scenario outlive_mpi outlive_runtime all_ranks_throw)
  selvage_mpi_run(lifetime.${scenario} RANKS 1 3 COMMAND $<TARGET_FILE:test-lifetime> ${scenario})
endforeach()
selvage_mpi_run(lifetime.one_rank_throws RANKS 3 COMMAND $<TARGET_FILE:test-lifetime> one_rank_throws)
set_tests_properties(lifetime.one_rank_throws.np3 PROPERTIES PASS_REGULAR_EXPRESSION "caught: rank 1 alone" TIMEOUT 60)
foreach(transport mpi shared)
  selvage_mpi_run(lifetime.one_rank_stalls.${transport} RANKS 2 COMMAND $<TARGET_FILE:test-lifetime> one_rank_stalls
                  ENVIRONMENT SELVAGE_TIMEOUT=3 SELVAGE_TRANSPORT=${transport})
  set_tests_properties(lifetime.one_rank_stalls.${transport}.np2 PROPERTIES TIMEOUT 60
                       PASS_REGULAR_EXPRESSION "rank 0 has waited for the ranks 1 in rotate")
endforeach()
