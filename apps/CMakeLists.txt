find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(selvage)
add_subdirectory(examples)
add_subdirectory(bench)
