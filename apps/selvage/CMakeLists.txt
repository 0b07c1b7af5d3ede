add_executable(selvage-command arguments.cpp carrier.cpp coordinates.cpp info.cpp job.cpp main.cpp parser.cpp
                               printing.cpp progress.cpp report.cpp request.cpp rotate.cpp signals.cpp slice.cpp
                               transform.cpp)
target_link_libraries(selvage-command PRIVATE selvage_internal CLI11::CLI11 nlohmann_json::nlohmann_json
                                              hdf5::hdf5_hl hdf5::hdf5)
set_source_files_properties(parser.cpp PROPERTIES COMPILE_DEFINITIONS SELVAGE_VERSION="${PROJECT_VERSION}")
selvage_compile_quickly(parser.cpp)
set_target_properties(selvage-command PROPERTIES OUTPUT_NAME selvage)
install(TARGETS selvage-command)
