# All but main is a library, so that the fuzz targets reach its parsers.
add_library(selvage_subcommands STATIC bounds.cpp carrier.cpp info.cpp job.cpp picks.cpp plan.cpp
                                       projection.cpp quantities.cpp references.cpp report.cpp request.cpp rotate.cpp
                                       rotations.cpp slice.cpp transform.cpp)
target_include_directories(selvage_subcommands INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(selvage_subcommands PUBLIC selvage_common selvage_internal hdf5::hdf5_hl hdf5::hdf5)

add_executable(selvage-command main.cpp)
target_link_libraries(selvage-command PRIVATE selvage_subcommands)
set_target_properties(selvage-command PROPERTIES OUTPUT_NAME selvage)
install(TARGETS selvage-command)
