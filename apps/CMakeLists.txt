add_subdirectory(examples)

# All other programs read or write files.
if(NOT SELVAGE_WITH_HDF5)
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(common)
add_subdirectory(selvage)
add_subdirectory(bench)

# With no fused multiply-add, a model has the same bits on every processor, and in vector and scalar loops.
add_library(selvage_exact_arithmetic INTERFACE)
target_compile_options(selvage_exact_arithmetic INTERFACE -ffp-contract=off)
if(Kokkos_ENABLE_CUDA)
  target_compile_options(selvage_exact_arithmetic INTERFACE -fmad=false)
endif()

# selvage_mini_app(<name> <file>...)
function(selvage_mini_app name)
  add_executable(selvage-${name} ${ARGN})
  target_link_libraries(selvage-${name} PRIVATE selvage_driver selvage_exact_arithmetic)
  install(TARGETS selvage-${name})
  install(FILES "${PROJECT_SOURCE_DIR}/config/${name}.toml" DESTINATION "${CMAKE_INSTALL_DATADIR}/selvage")
endfunction()

add_subdirectory(driver)
selvage_mini_app(cavity cavity/main.cpp)
selvage_mini_app(globe globe/main.cpp)
selvage_mini_app(heat heat/main.cpp)
selvage_mini_app(lbm lbm/main.cpp)
selvage_mini_app(life life/main.cpp life/pattern.cpp)
selvage_mini_app(multigrid multigrid/main.cpp)
selvage_mini_app(shallow-water shallow_water/main.cpp)
selvage_mini_app(wave wave/main.cpp)
