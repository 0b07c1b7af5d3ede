# A functor must round as the interpreter's copy of it does.
add_compile_options($<$<CXX_COMPILER_ID:GNU,Clang>:-ffp-contract=off>)

# Compiling each of these plans would take many minutes. Some tests ask for generated kernels themselves.
list(APPEND SELVAGE_TEST_ENVIRONMENT SELVAGE_KERNELS=interpreted)

selvage_mpi_test(plans
                 SOURCES blocking_test.cpp chain_test.cpp eager_test.cpp error_test.cpp far_reach_test.cpp
                         field_test.cpp footprint_test.cpp generated_test.cpp
                         loop_test.cpp nodes_test.cpp operator_test.cpp plan_test.cpp
                         reduction_test.cpp reshape_test.cpp rule_test.cpp sharing_test.cpp unused_results_test.cpp
                         words_test.cpp work_test.cpp
                         ../../support/allocations.cpp)
selvage_mpi_test(random-plans SOURCES random_program_test.cpp random_stencil_test.cpp random_step_test.cpp trials.cpp)
target_link_libraries(test-random-plans PRIVATE selvage_fiber_gpu)
if(NOT (Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL))
  selvage_mpi_run(random-plans.fibers RANKS 1 2 3 COMMAND $<TARGET_FILE:test-random-plans>
                  ENVIRONMENT SELVAGE_TEST_FIBERS=1 SELVAGE_TEST_PERCENT=10)
  selvage_sanitized_run(random-plans.fibers address PROGRAM test-random-plans RANKS 2
                        ARGUMENTS --gtest_filter=RandomStencils.*:*.WithWalls* ENVIRONMENT SELVAGE_TEST_FIBERS=1)
endif()
foreach(name plans random-plans)
  selvage_mpi_run(${name}.mpi RANKS 2 COMMAND $<TARGET_FILE:test-${name}> ENVIRONMENT SELVAGE_TRANSPORT=mpi)
endforeach()
# Three axes that are all cut take 8 ranks.
selvage_mpi_run(random-plans.stencils RANKS 8 COMMAND $<TARGET_FILE:test-random-plans> --gtest_filter=RandomStencils.*)
set_property(TEST plans.mpi.np2 random-plans.mpi.np2 random-plans.stencils.np8 APPEND PROPERTY LABELS long)
selvage_sanitized_run(random-plans thread PROGRAM test-random-plans RANKS 1 2)
if(TEST random-plans.thread.np2)
  set_property(TEST random-plans.thread.np2 APPEND PROPERTY LABELS long)
endif()
selvage_mpi_test(window-guard SOURCES guard_test.cpp)
set_target_properties(test-window-guard PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)  # it needs them without NDEBUG

selvage_test_executable(plan-lifetime finalize_main.cpp)
selvage_mpi_run(lifetime.plan_outlives_mpi RANKS 1 3 COMMAND $<TARGET_FILE:test-plan-lifetime>)
selvage_sanitized_run(lifetime.plan_outlives_mpi address PROGRAM test-plan-lifetime RANKS 3)
