add_executable(selvage-bench main.cpp rotate_baselines.cpp rotate_suite.cpp table.cpp timing.cpp)
target_link_libraries(selvage-bench PRIVATE selvage CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
install(TARGETS selvage-bench)

# The hand-written forms get every instruction that the machine has. The library stays a portable build.
option(SELVAGE_BENCH_NATIVE "Compile the benchmark's baselines for this machine's processor" ON)
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native SELVAGE_HAS_MARCH_NATIVE)
if(SELVAGE_BENCH_NATIVE AND SELVAGE_HAS_MARCH_NATIVE AND NOT Kokkos_ENABLE_CUDA)
  target_compile_options(selvage-bench PRIVATE -march=native)
endif()
