# A user's project, which knows Selvage only as an installed package.
cmake_minimum_required(VERSION 3.24)
project(Consumer LANGUAGES CXX)

find_package(Selvage 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE selvage::selvage)
