# The first Python on the path is often not the one that the system's packages are installed for.
if(NOT SELVAGE_TEST_PYTHON)
  cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST folders)
  foreach(folder IN LISTS folders ITEMS /usr/bin)
    execute_process(COMMAND "${folder}/python3" -c "import h5py, netCDF4, numpy" RESULT_VARIABLE status
                    OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      set(SELVAGE_TEST_PYTHON "${folder}/python3" CACHE FILEPATH "A Python with h5py, netCDF4 and NumPy" FORCE)
      break()
    endif()
  endforeach()
endif()
if(NOT SELVAGE_TEST_PYTHON)
  message(WARNING "The tests of the selvage command will not run: no python3 has h5py, netCDF4 and NumPy. "
                  "Install them, or set SELVAGE_TEST_PYTHON.")
endif()

set(environment ${SELVAGE_TEST_ENVIRONMENT} PYTHONDONTWRITEBYTECODE=1 "SELVAGE=$<TARGET_FILE:selvage-command>"
                "SELVAGE_VERSION=${PROJECT_VERSION}" "MPIEXEC=${MPIEXEC_EXECUTABLE}"
                "MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}" "WRITER=$<TARGET_FILE:test-io-writer>")
selvage_python_tests(command TIMEOUT 300 ENVIRONMENT ${environment}
                     TOPICS formats info netcdf operations plan real_files refusals running series)
set_tests_properties(command.real_files PROPERTIES SKIP_REGULAR_EXPRESSION "the sample files are absent")
