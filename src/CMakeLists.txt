add_library(selvage)
add_library(selvage::selvage ALIAS selvage)
target_compile_features(selvage PUBLIC cxx_std_20)
configure_file(../config/cmake/config.h.in "${PROJECT_BINARY_DIR}/include/selvage/config.h")
target_include_directories(selvage
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>"
         "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
  PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(selvage PUBLIC MPI::MPI_CXX selvage::kokkos)
# fmt is compiled into the library, so that its users need none, and may have any version of their own.
target_link_libraries(selvage PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>)
# A fused multiply-add would round differently in vector loops and in their remainders.
target_compile_options(selvage PRIVATE -ffp-contract=off)
# clang warns of what libstdc++ 12 calls inside its own stable_sort.
target_compile_options(selvage PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
if(SELVAGE_PRECOMPILE)
  target_precompile_headers(selvage PRIVATE <Kokkos_Core.hpp> <fmt/format.h> <mpi.h> <chrono> <filesystem> <list> <map>
                                            <ranges> <set> <span> <unordered_map> <variant>)
endif()
# Option structs grow, so a minor version keeps the interface of the sources but not that of the binaries.
set_target_properties(selvage PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
                                         SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# What the project's own apps and tests link to reach the headers under src/.
add_library(selvage_internal INTERFACE)
target_include_directories(selvage_internal INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(selvage_internal INTERFACE selvage fmt::fmt)

# The layers. Each uses only those before it.
foreach(layer base geometry schedule compiler/graph compiler/rewrite compiler/procedure compiler/lower
              comm/transport comm/context kernels/device kernels/copy kernels/reduce kernels/sweep
              kernels/interpreter kernels/codegen
              exchange halo runtime array)
  add_subdirectory(${layer})
endforeach()
if(SELVAGE_WITH_HDF5)
  add_subdirectory(io/file)
  add_subdirectory(io/checkpoint)
  add_subdirectory(io/series)
endif()
add_subdirectory(bindings/c)
if(SELVAGE_WITH_FORTRAN)
  add_subdirectory(bindings/fortran)
endif()
if(SELVAGE_WITH_PYTHON)
  add_subdirectory(bindings/python)
endif()
