set(environment ${SELVAGE_TEST_ENVIRONMENT} PYTHONDONTWRITEBYTECODE=1 MPIEXEC_TIMEOUT=120
                OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_odls_base_sigkill_timeout=0
                "MPIEXEC=${MPIEXEC_EXECUTABLE}" "MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}"
                "PROGRAMS=$<TARGET_FILE_DIR:selvage-heat>")
foreach(topic datasets models output patterns restart settings)
  add_test(NAME apps.${topic} COMMAND "${SELVAGE_TEST_PYTHON}" -m unittest -v test_${topic}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(apps.${topic} PROPERTIES TIMEOUT 600 LABELS apps ENVIRONMENT "${environment}")
  if(NOT SELVAGE_TEST_PYTHON)
    set_tests_properties(apps.${topic} PROPERTIES DISABLED ON)
  endif()
endforeach()
