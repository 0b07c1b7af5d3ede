cmake_minimum_required(VERSION 3.24)
project(Solver LANGUAGES Fortran)

find_package(Selvage REQUIRED COMPONENTS fortran)
add_executable(solver solver.f90)
target_link_libraries(solver PRIVATE selvage::fortran)
