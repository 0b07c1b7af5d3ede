selvage_mpi_test(device SOURCES kernel_choice_test.cpp launch_test.cpp ordering_test.cpp pending_test.cpp self_test.cpp)

selvage_test_executable(kokkos-finalize finalize_main.cpp)
foreach(kernels auto device)
  selvage_mpi_run(kokkos.finalize.${kernels} RANKS 1 2 COMMAND $<TARGET_FILE:test-kokkos-finalize>
                  ENVIRONMENT SELVAGE_KERNELS=${kernels})
endforeach()
selvage_mpi_run(kokkos.unstarted RANKS 2 COMMAND $<TARGET_FILE:test-kokkos-finalize> unstarted
                ENVIRONMENT SELVAGE_KERNELS=device)

if(TARGET selvage_nccl_double)
  target_sources(test-device PRIVATE nccl_test.cpp ../../../apps/bench/nccl_suite.cpp ../../../apps/bench/timing.cpp)
  target_include_directories(test-device PRIVATE "${PROJECT_SOURCE_DIR}/apps")

  selvage_test_executable(nccl-teardown teardown_main.cpp)
  target_link_libraries(test-nccl-teardown PRIVATE selvage_nccl_double)
  selvage_mpi_run(nccl.teardown RANKS 2 COMMAND $<TARGET_FILE:test-nccl-teardown>)
  selvage_mpi_run(nccl.unwinding RANKS 2 COMMAND $<TARGET_FILE:test-nccl-teardown> throw)

  add_executable(test-real-nccl real_nccl_test.cpp $<TARGET_OBJECTS:selvage_nccl> $<TARGET_OBJECTS:selvage_mpi_main>)
  target_link_libraries(test-real-nccl PRIVATE selvage_test_support selvage::nccl)
  selvage_mpi_run(nccl.real RANKS 1 2 COMMAND $<TARGET_FILE:test-real-nccl>)
endif()
