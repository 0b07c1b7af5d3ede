set(environment ${SELVAGE_TEST_ENVIRONMENT} PYTHONDONTWRITEBYTECODE=1 MPIEXEC_TIMEOUT=120
                "MPIEXEC=${MPIEXEC_EXECUTABLE}" "MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}"
                "PROGRAMS=$<TARGET_FILE_DIR:selvage-heat>")
foreach(topic hosts refusals sweeps)
  add_test(NAME scaling.${topic} COMMAND "${SELVAGE_TEST_PYTHON}" test_${topic}.py -v
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(scaling.${topic} PROPERTIES TIMEOUT 300 LABELS scaling SKIP_RETURN_CODE 77
                                                   ENVIRONMENT "${environment}")
  if(NOT SELVAGE_TEST_PYTHON)
    set_tests_properties(scaling.${topic} PROPERTIES DISABLED ON)
  endif()
endforeach()
set_property(TEST scaling.hosts scaling.sweeps APPEND PROPERTY LABELS long)

# scripts/hosts starts Open MPI's mpirun.
if(MPI_CXX_LIBRARIES MATCHES "mpich")
  set_tests_properties(scaling.hosts PROPERTIES DISABLED ON)
endif()

# These run the benchmark, whose baselines need arrays in host memory.
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
  set_tests_properties(scaling.hosts scaling.sweeps PROPERTIES DISABLED ON)
endif()
