add_executable(selvage-command arguments.cpp carrier.cpp coordinates.cpp info.cpp job.cpp main.cpp parser.cpp
                               printing.cpp progress.cpp report.cpp request.cpp rotate.cpp signals.cpp slice.cpp
                               transform.cpp)
target_link_libraries(selvage-command PRIVATE selvage_internal CLI11::CLI11 nlohmann_json::nlohmann_json
                                              hdf5::hdf5_hl hdf5::hdf5)
set_source_files_properties(parser.cpp PROPERTIES COMPILE_DEFINITIONS SELVAGE_VERSION="${PROJECT_VERSION}")

file(RELATIVE_PATH libraries_from_programs "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(selvage-command PROPERTIES
  OUTPUT_NAME selvage INSTALL_RPATH "$ORIGIN/${libraries_from_programs}" INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS selvage-command)
