# An isolated singleton needs no PMIx daemon. With one, Open MPI 4 is known to crash now and then in MPI_Finalize.
set(environment ${SELVAGE_TEST_ENVIRONMENT} PYTHONDONTWRITEBYTECODE=1 "SELVAGE=$<TARGET_FILE:selvage-command>"
                "SELVAGE_VERSION=${PROJECT_VERSION}" "MPIEXEC=${MPIEXEC_EXECUTABLE}"
                "MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}" "WRITER=$<TARGET_FILE:test-io-writer>"
                "SELVAGE_WITH_NETCDF=$<BOOL:${SELVAGE_WITH_NETCDF}>" OMPI_MCA_ess_singleton_isolated=1)
selvage_python_tests(command TIMEOUT 300 ENVIRONMENT ${environment}
                     TOPICS formats info netcdf operations plan real_files records refusals running series)
if(SELVAGE_WITH_NETCDF)
  selvage_python_tests(command TIMEOUT 300 ENVIRONMENT ${environment} TOPICS conventions random_netcdf)
else()
  selvage_python_tests(command TIMEOUT 300 ENVIRONMENT ${environment} TOPICS without_netcdf)
endif()
set_tests_properties(command.real_files PROPERTIES SKIP_REGULAR_EXPRESSION "the sample files are absent")

# The tests that read unusual files run again under the address sanitizer.
if("address" IN_LIST SELVAGE_SANITIZERS)
  selvage_sanitized_program(selvage-command address selvage_subcommands)
  add_dependencies(address-tests test-io-writer)
  selvage_python_tests(command SANITIZER address TIMEOUT 300 TOPICS formats info netcdf series
                       ENVIRONMENT ${environment} "SELVAGE=$<TARGET_FILE:selvage-command-address>")
  set_property(TEST command.formats.address command.info.address APPEND PROPERTY LABELS long)
endif()
