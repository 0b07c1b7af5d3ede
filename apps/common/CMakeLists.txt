# What the selvage command and the mini-apps' driver share. It uses only Selvage's public interface, so this folder
# can be copied into a project that finds an installed Selvage.
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
if(NOT TARGET fmt::fmt)
  find_package(fmt REQUIRED)
endif()

# selvage_compile_quickly(<file>...)
# For sources that only parse options or print reports: -O3 on CLI11 and JSON takes long and gains nothing.
function(selvage_compile_quickly)
  if(NOT Kokkos_ENABLE_CUDA)  # nvcc_wrapper warns of a second -O
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

add_library(selvage_common STATIC arguments.cpp parser.cpp printing.cpp program.cpp progress.cpp signals.cpp
                                  spelling.cpp wording.cpp)
target_include_directories(selvage_common PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(selvage_common PUBLIC selvage::selvage fmt::fmt nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)
selvage_compile_quickly(parser.cpp printing.cpp)
