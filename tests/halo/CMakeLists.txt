selvage_mpi_test(halo TRANSPORTS mpi shared
                 SOURCES far_ghosts_test.cpp grid_test.cpp halo_error_test.cpp halo_property_test.cpp halo_test.cpp
                         tools_test.cpp view_test.cpp ../support/allocations.cpp)
selvage_sanitized_run(halo thread PROGRAM test-halo RANKS 2 ARGUMENTS --gtest_filter=HaloProperty.*)

# Diagonal peers that are distinct from all others take 3x2 and 3x3 ranks.
selvage_mpi_run(halo.examples RANKS 9 COMMAND $<TARGET_FILE:test-halo> --gtest_filter=Halo.*)

add_subdirectory(seams)
