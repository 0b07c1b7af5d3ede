# A user's project, which fetches Selvage from the git repository at SELVAGE_URL.
cmake_minimum_required(VERSION 3.24)
project(Solver LANGUAGES CXX)
enable_testing()

include(FetchContent)
FetchContent_Declare(Selvage GIT_REPOSITORY "${SELVAGE_URL}" GIT_TAG main)
FetchContent_MakeAvailable(Selvage)
add_executable(solver main.cpp)
target_link_libraries(solver PRIVATE selvage::selvage)
