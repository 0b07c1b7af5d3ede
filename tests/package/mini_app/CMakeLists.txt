cmake_minimum_required(VERSION 3.24)
project(Life LANGUAGES CXX)

find_package(Selvage REQUIRED COMPONENTS hdf5)
add_subdirectory(common)
add_subdirectory(driver)
add_executable(my-life life/main.cpp life/pattern.cpp)
target_link_libraries(my-life PRIVATE selvage_driver)
