# The code in README.md and docs/ is quoted from sources that the tests run; snippets_test.cpp has what no other does.
selvage_mpi_test(docs SOURCES interface_test.cpp snippets_test.cpp steps_test.cpp)

set(environment ${SELVAGE_TEST_ENVIRONMENT} PYTHONDONTWRITEBYTECODE=1 MPIEXEC_TIMEOUT=120
                "MPIEXEC=${MPIEXEC_EXECUTABLE}" "MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}"
                "PROGRAMS=$<TARGET_FILE_DIR:selvage-heat>" "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/programs")
selvage_python_tests(docs TIMEOUT 300 ENVIRONMENT ${environment} TOPICS commands pages)
