# A user's project, which knows Selvage only as an installed package.
cmake_minimum_required(VERSION 3.24)
project(Solver LANGUAGES CXX)

find_package(Selvage 1.0 REQUIRED)
add_executable(solver main.cpp)
target_link_libraries(solver PRIVATE selvage::selvage)
