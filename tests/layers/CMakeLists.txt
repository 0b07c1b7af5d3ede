selvage_python_tests(layers TIMEOUT 60 TOPICS apps host_only includes
                     ENVIRONMENT PYTHONDONTWRITEBYTECODE=1 "CMAKE=${CMAKE_COMMAND}" "CC=${CMAKE_C_COMPILER}")
