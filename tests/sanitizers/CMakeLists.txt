# The program's own tests pass, so only a sanitizer can fail it. Each run must print the report, and then fail.
function(expect_report sanitizer ranks fault report)
  selvage_sanitized_program(test-faults ${sanitizer})
  selvage_mpi_run(faults.${sanitizer} RANKS ${ranks} SANITIZER ${sanitizer}
                  COMMAND $<TARGET_FILE:test-faults-${sanitizer}> --gtest_filter=Fault.${fault}
                  WRAPPER sh -c "\"$@\" 2>&1 || echo the run failed" sh)
  set_tests_properties(faults.${sanitizer}.np${ranks} PROPERTIES PASS_REGULAR_EXPRESSION "${report}.*the run failed")
endfunction()

selvage_test_program(faults faults_test.cpp)
if("address" IN_LIST SELVAGE_SANITIZERS)
  expect_report(address 2 LeakOnOneRank "LeakSanitizer: detected memory leaks")
endif()
if("thread" IN_LIST SELVAGE_SANITIZERS)
  expect_report(thread 1 TwoPartsOfAKernelWriteOneCell "ThreadSanitizer: data race")
endif()
