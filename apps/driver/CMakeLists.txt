# The mini-apps' driver. Like ../common, which it needs, it can be copied into another project.
find_package(PNG REQUIRED)
find_package(tomlplusplus REQUIRED)

add_library(selvage_driver STATIC dataset.cpp options.cpp picture.cpp records.cpp run.cpp series.cpp settings.cpp
                                  settings_file.cpp summary.cpp whole_file.cpp)
target_include_directories(selvage_driver INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(selvage_driver PUBLIC selvage_common PRIVATE PNG::PNG tomlplusplus::tomlplusplus)
selvage_compile_quickly(settings_file.cpp summary.cpp)
