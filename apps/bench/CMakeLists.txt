add_executable(selvage-bench app_baselines.cpp app_suite.cpp checkpoint_suite.cpp device_suite.cpp
                             euler_solver.cpp file_suite.cpp halo_baselines.cpp halo_suite.cpp heap.cpp
                             heat_baselines.cpp heat_suite.cpp lattice_solver.cpp link_suite.cpp main.cpp
                             nccl_suite.cpp petsc_forms.cpp planner_suite.cpp
                             rotate_baselines.cpp rotate_suite.cpp schedule_suite.cpp solver_suite.cpp
                             table.cpp timing.cpp wave_solver.cpp
                             blocking_cases.cpp cg_solver.cpp fdtd_solver.cpp heat_solver.cpp mg_solver.cpp
                             sor_solver.cpp step_suite.cpp gpu_suite.cpp seam_baselines.cpp seam_suite.cpp)
target_include_directories(selvage-bench PRIVATE "${PROJECT_SOURCE_DIR}/apps")
target_link_libraries(selvage-bench PRIVATE selvage_exact_arithmetic)
target_link_libraries(selvage-bench PRIVATE selvage_internal hdf5::hdf5 CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_options(selvage-bench PRIVATE -fno-math-errno)  # or no loop with a sqrt is vectorised
selvage_compile_quickly(main.cpp table.cpp)
install(TARGETS selvage-bench)

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(PETSC QUIET IMPORTED_TARGET PETSc)
endif()
selvage_check_same_mpi(petsc_has_our_mpi ${PETSC_LINK_LIBRARIES})
if(PETSC_FOUND AND petsc_has_our_mpi)
  # Open MPI 4 and 5 share a soname, but PETSc's header accepts only the version that PETSc was built with.
  set(probe "${CMAKE_CURRENT_BINARY_DIR}/petsc_probe")
  file(CONFIGURE OUTPUT "${probe}.cpp" CONTENT "#include <petscsys.h>\nint main() {}\n")
  try_compile(SELVAGE_PETSC_COMPILES "${probe}" "${probe}.cpp" LINK_LIBRARIES MPI::MPI_CXX PkgConfig::PETSC)
  set(petsc_has_our_mpi ${SELVAGE_PETSC_COMPILES})
endif()
if(PETSC_FOUND AND petsc_has_our_mpi)
  target_link_libraries(selvage-bench PRIVATE PkgConfig::PETSC)
  set_source_files_properties(petsc_forms.cpp PROPERTIES COMPILE_DEFINITIONS SELVAGE_BENCH_PETSC)
else()
  message(STATUS "No PETSc for this MPI was found, so the benchmark leaves it out")
endif()

# The hand-written forms get every instruction that the machine has. The library stays a portable build.
option(SELVAGE_BENCH_NATIVE "Compile the benchmark's baselines for this machine's processor" ON)
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native SELVAGE_HAS_MARCH_NATIVE)
if(SELVAGE_BENCH_NATIVE AND SELVAGE_HAS_MARCH_NATIVE AND NOT Kokkos_ENABLE_CUDA)
  target_compile_options(selvage-bench PRIVATE -march=native)
endif()

# What python/compare.py times Python against.
add_executable(python-twin EXCLUDE_FROM_ALL python/twin.cpp)
target_link_libraries(python-twin PRIVATE selvage::selvage)
