set(environment ${SELVAGE_TEST_ENVIRONMENT} PYTHONDONTWRITEBYTECODE=1 MPIEXEC_TIMEOUT=120
                OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_odls_base_sigkill_timeout=0
                "MPIEXEC=${MPIEXEC_EXECUTABLE}" "MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}"
                "PROGRAMS=$<TARGET_FILE_DIR:selvage-heat>")
selvage_python_tests(apps TIMEOUT 600 ENVIRONMENT ${environment}
                     TOPICS datasets globe lbm models output patterns restart settings wave)
