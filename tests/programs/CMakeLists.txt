# The examples, the benchmark and the demo's check, each run as its user runs it.
set(environment ${SELVAGE_TEST_ENVIRONMENT} PYTHONDONTWRITEBYTECODE=1 MPIEXEC_TIMEOUT=120
                "MPIEXEC=${MPIEXEC_EXECUTABLE}" "MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}"
                "PROGRAMS=$<TARGET_FILE_DIR:selvage-bench>" SELVAGE_WITH_FORTRAN=${SELVAGE_WITH_FORTRAN})
selvage_python_tests(programs TIMEOUT 300 ENVIRONMENT ${environment}
                     TOPICS bench demo_check examples gpu_check)

# The benchmark's baselines need arrays in host memory.
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
  set_tests_properties(programs.bench PROPERTIES DISABLED ON)
endif()
