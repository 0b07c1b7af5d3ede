selvage_mpi_test(failures TRANSPORTS mpi shared
                 SOURCES coexistence_test.cpp disagreement_test.cpp large_test.cpp soak_test.cpp ../support/allocations.cpp)

# Jobs that must end badly.
selvage_test_executable(endings endings_main.cpp)
set(environment ${SELVAGE_TEST_ENVIRONMENT} PYTHONDONTWRITEBYTECODE=1 MPIEXEC_TIMEOUT=60
                "MPIEXEC=${MPIEXEC_EXECUTABLE}" "MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}"
                "PROGRAMS=$<TARGET_FILE_DIR:test-endings>" "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/programs")
selvage_python_tests(failures TIMEOUT 300 ENVIRONMENT ${environment} TOPICS endings limits)
