target_sources(selvage PRIVATE cache.cpp statements.cpp cpu/compiler.cpp cpu/generator.cpp cpu/library.cpp cpu/source.cpp)
target_link_libraries(selvage PRIVATE ${CMAKE_DL_LIBS})
target_sources(selvage PRIVATE cuda/block_shape.cpp cuda/cell_text.cpp cuda/generator.cpp cuda/interior.cpp cuda/launches.cpp
                               cuda/mapping.cpp cuda/parameters.cpp cuda/prelude.cpp cuda/source.cpp cuda/totals_text.cpp)

# Without a Kokkos for CUDA, just the tests compile these.
function(_selvage_cuda_objects name source)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
  target_include_directories(${name} SYSTEM PRIVATE "${SELVAGE_NVRTC_INCLUDE}" "${SELVAGE_CUDA_INCLUDE}")
  target_link_libraries(${name} PRIVATE MPI::MPI_CXX fmt::fmt-header-only)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(SELVAGE_WITH_NVRTC)
    target_link_libraries(${name} PRIVATE selvage::kokkos)  # for its compiler flags
    target_sources(selvage PRIVATE $<TARGET_OBJECTS:${name}>)
  endif()
endfunction()

if(TARGET selvage::nvrtc)
  _selvage_cuda_objects(selvage_nvrtc cuda/nvrtc.cpp)
  _selvage_cuda_objects(selvage_cuda_driver cuda/driver.cpp)
endif()
if(SELVAGE_WITH_NVRTC)
  target_link_libraries(selvage PRIVATE selvage::nvrtc)
  target_compile_definitions(selvage PRIVATE SELVAGE_WITH_NVRTC)
endif()
