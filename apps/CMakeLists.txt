find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# selvage_compile_quickly(<file>...)
# For sources that only parse options or print reports: -O3 on CLI11 and JSON takes long and gains nothing.
function(selvage_compile_quickly)
  if(NOT Kokkos_ENABLE_CUDA)  # nvcc_wrapper warns of a second -O
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

add_subdirectory(common)
add_subdirectory(selvage)
add_subdirectory(examples)
add_subdirectory(bench)
