# What the selvage command and the mini-apps' driver share.
add_library(selvage_common STATIC arguments.cpp parser.cpp printing.cpp program.cpp progress.cpp signals.cpp
                                  spelling.cpp)
target_include_directories(selvage_common PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(selvage_common PUBLIC selvage_internal nlohmann_json::nlohmann_json hdf5::hdf5_hl hdf5::hdf5
                                     PRIVATE CLI11::CLI11)
selvage_compile_quickly(parser.cpp printing.cpp)
