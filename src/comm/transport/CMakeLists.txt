target_sources(selvage PRIVATE aware_mpi.cpp block_pool.cpp buffer_pool.cpp mpi_check.cpp mpi_transport.cpp
                               shared_transport.cpp shared_window.cpp)

# shm_open is in a library of its own before glibc 2.34.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(shm_open sys/mman.h SELVAGE_LIBC_HAS_SHM_OPEN)
if(NOT SELVAGE_LIBC_HAS_SHM_OPEN)
  target_link_libraries(selvage PRIVATE rt)
endif()

# Without a Kokkos for CUDA, just the tests link this transport.
if(TARGET selvage::nccl)
  add_library(selvage_nccl OBJECT EXCLUDE_FROM_ALL nccl/cuda_stream.cpp nccl/nccl_transport.cpp)
  target_compile_features(selvage_nccl PRIVATE cxx_std_20)
  target_include_directories(selvage_nccl PRIVATE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(selvage_nccl PRIVATE MPI::MPI_CXX selvage::nccl fmt::fmt-header-only)
  set_target_properties(selvage_nccl PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(SELVAGE_WITH_NCCL)
    target_link_libraries(selvage_nccl PRIVATE selvage::kokkos)  # for its compiler flags
    target_sources(selvage PRIVATE $<TARGET_OBJECTS:selvage_nccl>)
    target_link_libraries(selvage PRIVATE selvage::nccl_library)
    target_compile_definitions(selvage PRIVATE SELVAGE_WITH_NCCL)
  endif()
endif()
