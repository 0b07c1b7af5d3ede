# The examples, the benchmark and the demo's check, each run as its user runs it.
set(environment ${SELVAGE_TEST_ENVIRONMENT} PYTHONDONTWRITEBYTECODE=1 MPIEXEC_TIMEOUT=120
                "MPIEXEC=${MPIEXEC_EXECUTABLE}" "MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}"
                "PROGRAMS=$<TARGET_FILE_DIR:selvage-bench>")
foreach(topic bench demo_check examples gpu_check)
  add_test(NAME programs.${topic} COMMAND "${SELVAGE_TEST_PYTHON}" -m unittest -v test_${topic}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(programs.${topic} PROPERTIES TIMEOUT 300 LABELS programs ENVIRONMENT "${environment}")
  if(NOT SELVAGE_TEST_PYTHON)
    set_tests_properties(programs.${topic} PROPERTIES DISABLED ON)
  endif()
endforeach()

# The benchmark's baselines need arrays in host memory.
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
  set_tests_properties(programs.bench PROPERTIES DISABLED ON)
endif()
