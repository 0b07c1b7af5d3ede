cmake_minimum_required(VERSION 3.24)
project(Solver LANGUAGES C)

find_package(Selvage REQUIRED)
add_executable(solver solver.c)
target_link_libraries(solver PRIVATE selvage::selvage)
