selvage_mpi_test(failures TRANSPORTS mpi shared
                 SOURCES coexistence_test.cpp disagreement_test.cpp large_test.cpp soak_test.cpp)

# Jobs that must end badly.
add_executable(test-endings endings_main.cpp)
target_link_libraries(test-endings PRIVATE selvage_test_support)
set(environment ${SELVAGE_TEST_ENVIRONMENT} PYTHONDONTWRITEBYTECODE=1 MPIEXEC_TIMEOUT=60
                "MPIEXEC=${MPIEXEC_EXECUTABLE}" "MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}"
                "PROGRAMS=$<TARGET_FILE_DIR:test-endings>" "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/programs")
selvage_python_tests(failures TIMEOUT 300 ENVIRONMENT ${environment} TOPICS endings limits)
