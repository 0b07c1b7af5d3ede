find_package(GTest REQUIRED)

# Lets Open MPI and Kokkos run as root and on too few cores, and skips a slow search for network hardware.
# Open MPI 5 reads the PRTE names, and takes vader for another name of sm.
set(SELVAGE_TEST_ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMP_PROC_BIND=false
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_hwloc_default_binding_policy=none
    OMPI_MCA_mpi_yield_when_idle=1 OMP_WAIT_POLICY=passive KOKKOS_DISABLE_WARNINGS=1
    "SELVAGE_KERNEL_CACHE=${PROJECT_BINARY_DIR}/kernel-cache")

add_library(selvage_test_support INTERFACE)
target_include_directories(selvage_test_support INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(selvage_test_support INTERFACE selvage_internal GTest::gmock)
# Optimising test bodies costs more time than it saves.
string(REGEX REPLACE "-O[1-3]" "-O0" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

add_library(selvage_mpi_main OBJECT support/mpi_main.cpp support/thresholds.cpp)
target_link_libraries(selvage_mpi_main PUBLIC selvage_test_support)

if(SELVAGE_PRECOMPILE)
  target_precompile_headers(selvage_mpi_main PRIVATE <selvage/selvage.hpp> <fmt/format.h> <gmock/gmock.h> <random>)
endif()

include(support/Sanitizers.cmake)

# selvage_test_executable(<name> <file>...)
# Builds test-<name> from sources that have a main of their own.
function(selvage_test_executable name)
  add_executable(test-${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE selvage_test_support)
  if(SELVAGE_PRECOMPILE)
    target_precompile_headers(test-${name} REUSE_FROM selvage_mpi_main)
  endif()
endfunction()

# selvage_test_program(<name> <file>...)
# Builds test-<name> from GoogleTest sources, with a main that starts MPI and Kokkos.
function(selvage_test_program name)
  selvage_test_executable(${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE selvage_mpi_main)
endfunction()

# Without a GPU, the NCCL transport runs against a double of NCCL and of the CUDA runtime.
if(TARGET selvage_nccl AND NOT (Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL))
  add_library(selvage_nccl_double STATIC support/cuda_double.cpp support/nccl_double.cpp $<TARGET_OBJECTS:selvage_nccl>)
  target_include_directories(selvage_nccl_double SYSTEM PRIVATE "${SELVAGE_CUDART_INCLUDE}" "${SELVAGE_NCCL_INCLUDE}")
  target_compile_definitions(selvage_nccl_double INTERFACE SELVAGE_TEST_NCCL_DOUBLE)
  target_link_libraries(selvage_nccl_double PRIVATE selvage_test_support)
  target_link_libraries(selvage_mpi_main INTERFACE selvage_nccl_double)
endif()

# Without a GPU, generated CUDA runs on fibers.
add_library(selvage_fiber_gpu STATIC support/fiber_gpu.cpp support/fibers.cpp)
target_link_libraries(selvage_fiber_gpu PRIVATE selvage_test_support)

# selvage_mpi_run(<name> RANKS <n>... COMMAND <program> <argument>... [ENVIRONMENT <name=value>...]
#                 [SANITIZER <sanitizer>] [WRAPPER <word>...])
# Adds one test per rank count. SANITIZER is the one that the program has. WRAPPER goes before mpiexec.
function(selvage_mpi_run name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SANITIZER" "RANKS;COMMAND;ENVIRONMENT;WRAPPER")
  set(label mpi)
  if(arg_SANITIZER)
    set(label ${arg_SANITIZER})
    list(APPEND arg_WRAPPER ${selvage_sanitizer_launcher})
    list(PREPEND arg_ENVIRONMENT ${selvage_sanitizer_environment} ${selvage_${arg_SANITIZER}_environment})
  endif()
  foreach(ranks IN LISTS arg_RANKS)
    add_test(NAME ${name}.np${ranks}
             COMMAND ${arg_WRAPPER} "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                     ${arg_COMMAND})
    set_tests_properties(${name}.np${ranks} PROPERTIES
      TIMEOUT 300 PROCESSORS ${ranks} LABELS ${label}
      ENVIRONMENT "${SELVAGE_TEST_ENVIRONMENT};MPIEXEC_TIMEOUT=280;${arg_ENVIRONMENT}")
  endforeach()
endfunction()

# selvage_mpi_test(<name> SOURCES <file>... [TRANSPORTS <transport>...])
# Builds test-<name> and runs it on 1 to 5 ranks with each transport, and on 2 under the address sanitizer.
# The transports take turns at the counts of ranks. The runs whose turn it is not have the label `long`.
function(selvage_mpi_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;TRANSPORTS")
  selvage_test_program(${name} ${arg_SOURCES})
  if(NOT arg_TRANSPORTS)
    set(arg_TRANSPORTS auto)
  endif()
  foreach(transport IN LISTS arg_TRANSPORTS)
    selvage_mpi_run(${name}.${transport} RANKS 1 2 3 4 5 COMMAND $<TARGET_FILE:test-${name}>
                    ENVIRONMENT SELVAGE_TRANSPORT=${transport})
    selvage_sanitized_run(${name}.${transport} address PROGRAM test-${name} RANKS 2
                          ENVIRONMENT SELVAGE_TRANSPORT=${transport})
  endforeach()
  list(LENGTH arg_TRANSPORTS count)
  if(count GREATER 1 AND TEST ${name}.mpi.address.np2)
    set_property(TEST ${name}.mpi.address.np2 APPEND PROPERTY LABELS long)  # some paths of `shared` use MPI too
  endif()
  foreach(ranks RANGE 1 5)
    math(EXPR turn "${ranks} % ${count}")
    set(others ${arg_TRANSPORTS})
    list(REMOVE_AT others ${turn})
    foreach(transport IN LISTS others)
      set_property(TEST ${name}.${transport}.np${ranks} APPEND PROPERTY LABELS long)
    endforeach()
  endforeach()
endfunction()

# selvage_serial_test(<name> <file>...)
# Builds and runs test-<name>, which starts neither MPI nor Kokkos.
function(selvage_serial_test name)
  selvage_test_executable(${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE GTest::gtest_main)
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 LABELS serial)
  selvage_sanitized_run(${name} address PROGRAM test-${name} RANKS 1)
endfunction()

# The first Python on the path is often not the one that the system's packages are installed for.
if(NOT SELVAGE_TEST_PYTHON)
  cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST folders)
  foreach(folder IN LISTS folders ITEMS /usr/bin)
    execute_process(COMMAND "${folder}/python3" -c "import h5py, netCDF4, numpy, xarray" RESULT_VARIABLE status
                    OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      set(SELVAGE_TEST_PYTHON "${folder}/python3" CACHE FILEPATH "A Python with h5py, netCDF4, NumPy and xarray" FORCE)
      break()
    endif()
  endforeach()
endif()
if(NOT SELVAGE_TEST_PYTHON)
  message(WARNING "The tests in Python will not run: no python3 has h5py, netCDF4, NumPy and xarray. "
                  "Install them, or set SELVAGE_TEST_PYTHON.")
endif()

# selvage_python_tests(<label> TIMEOUT <seconds> ENVIRONMENT <name=value>... TOPICS <topic>... [SANITIZER <sanitizer>])
# Runs each test_<topic>.py of the current folder, if there is a Python for the tests.
function(selvage_python_tests label)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT;SANITIZER" "ENVIRONMENT;TOPICS")
  list(TRANSFORM arg_TOPICS PREPEND ${label}. OUTPUT_VARIABLE names)
  set(launcher "")
  if(arg_SANITIZER)
    list(TRANSFORM names APPEND .${arg_SANITIZER})
    set(label ${arg_SANITIZER})
    set(launcher ${selvage_sanitizer_launcher})
    list(APPEND arg_ENVIRONMENT ${selvage_${arg_SANITIZER}_environment})
  endif()
  foreach(name topic IN ZIP_LISTS names arg_TOPICS)
    add_test(NAME ${name} COMMAND ${launcher} "${SELVAGE_TEST_PYTHON}" -m unittest -v test_${topic}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(${name} PROPERTIES
      TIMEOUT ${arg_TIMEOUT} LABELS ${label} ENVIRONMENT "${arg_ENVIRONMENT}"
      ENVIRONMENT_MODIFICATION "PYTHONPATH=path_list_prepend:${PROJECT_SOURCE_DIR}/tests/support")
    if(NOT SELVAGE_TEST_PYTHON)
      set_tests_properties(${name} PROPERTIES DISABLED ON)
    endif()
  endforeach()
endfunction()

foreach(layer geometry schedule compiler comm kernels exchange halo runtime array)
  add_subdirectory(${layer})
endforeach()
if(SELVAGE_WITH_HDF5)
  add_subdirectory(io)
endif()
add_subdirectory(bindings)
add_subdirectory(layers)
add_subdirectory(failures)
add_subdirectory(sanitizers)
add_subdirectory(package)
if(SELVAGE_BUILD_APPS AND SELVAGE_WITH_HDF5)
  add_subdirectory(command)
  add_subdirectory(programs)
  add_subdirectory(apps)
  add_subdirectory(scaling)
  add_subdirectory(docs)
  add_subdirectory(fuzz)
endif()
