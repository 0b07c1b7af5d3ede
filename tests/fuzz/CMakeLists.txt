option(SELVAGE_LIBFUZZER "Link test-fuzz with libFuzzer, in place of the seeded mutations" OFF)

add_executable(test-fuzz command_targets.cpp entry.cpp environment_target.cpp pattern_target.cpp
                         ../../apps/life/pattern.cpp)
target_include_directories(test-fuzz PRIVATE "${PROJECT_SOURCE_DIR}/apps")
target_link_libraries(test-fuzz PRIVATE selvage_subcommands)
if(SELVAGE_LIBFUZZER)
  target_link_options(test-fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_sources(test-fuzz PRIVATE seeded.cpp)
  selvage_mpi_run(fuzz RANKS 1 COMMAND $<TARGET_FILE:test-fuzz>)
  selvage_sanitized_run(fuzz address PROGRAM test-fuzz RANKS 1 LIBRARIES selvage_subcommands)
endif()
