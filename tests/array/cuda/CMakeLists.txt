# These stand in for a GPU. On a real one, the tests of plans run the generated kernels.
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
  return()
endif()

selvage_test_program(cuda backend_test.cpp)
target_link_libraries(test-cuda PRIVATE selvage_fiber_gpu)
selvage_mpi_run(cuda RANKS 1 3 COMMAND $<TARGET_FILE:test-cuda>)
selvage_sanitized_run(cuda address PROGRAM test-cuda RANKS 2 ARGUMENTS --gtest_filter=-*.EveryOperator*)

if(NOT TARGET selvage_nvrtc)
  return()
endif()
add_library(selvage_nvrtc_device OBJECT nvrtc_device.cpp)
target_link_libraries(selvage_nvrtc_device PUBLIC selvage_internal selvage::nvrtc $<TARGET_OBJECTS:selvage_nvrtc>)
add_dependencies(selvage_nvrtc_device selvage_nvrtc selvage_cuda_driver)

selvage_test_program(nvrtc nvrtc_test.cpp)
target_link_libraries(test-nvrtc PRIVATE selvage_nvrtc_device)
selvage_mpi_run(nvrtc RANKS 2 COMMAND $<TARGET_FILE:test-nvrtc> ENVIRONMENT SELVAGE_KERNELS=device SELVAGE_TEST_ARCHITECTURE=90)

if(NOT TARGET selvage-heat)
  return()
endif()
foreach(app cavity globe heat lbm life multigrid shallow-water wave)
  add_executable(selvage-${app}-nvrtc $<TARGET_OBJECTS:selvage-${app}>)
  target_link_libraries(selvage-${app}-nvrtc PRIVATE selvage_nvrtc_device selvage_driver)
endforeach()
selvage_python_tests(nvrtc TIMEOUT 600 TOPICS spills
                     ENVIRONMENT ${SELVAGE_TEST_ENVIRONMENT} PYTHONDONTWRITEBYTECODE=1 OMPI_MCA_ess_singleton_isolated=1
                                 "PROGRAMS=$<TARGET_FILE_DIR:selvage-heat>")
