set(folders "${PROJECT_BINARY_DIR}/python" "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/apps/examples/python")
list(JOIN folders : folders)
set(environment PYTHONDONTWRITEBYTECODE=1 "PYTHONPATH=${folders}" OPENBLAS_NUM_THREADS=1
                "MPIEXEC=${MPIEXEC_EXECUTABLE}" "MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}"
                "CMAKE=${CMAKE_COMMAND}" "BUILD=${PROJECT_BINARY_DIR}" "VERSION=${PROJECT_VERSION}")

# _selvage_python_run(<name> <rank counts> <module>...)
function(_selvage_python_run name ranks)
  selvage_mpi_run(python.${name} RANKS ${ranks} ENVIRONMENT ${environment}
                  COMMAND "${Python_EXECUTABLE}" -m unittest ${ARGN})
endfunction()

set(with_files "")
if(SELVAGE_WITH_HDF5)
  set(with_files test_files)
endif()
_selvage_python_run(random "1;2;3;4" test_random)
_selvage_python_run(interface "1;2;3;4" test_calls test_errors test_examples test_halos test_manual test_plans
                    ${with_files})
set_property(TEST python.random.np3 python.interface.np2 python.interface.np4 APPEND PROPERTY LABELS long)

# These start processes of their own.
foreach(topic jobs install pip)
  add_test(NAME python.${topic} COMMAND "${Python_EXECUTABLE}" -m unittest -v test_${topic})
  set_tests_properties(python.${topic} PROPERTIES TIMEOUT 300 LABELS python
                       ENVIRONMENT "${SELVAGE_TEST_ENVIRONMENT};MPIEXEC_TIMEOUT=60;${environment}")
endforeach()
set_tests_properties(python.pip PROPERTIES TIMEOUT 1800 LABELS "python;long")
