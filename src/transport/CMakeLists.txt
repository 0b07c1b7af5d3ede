target_sources(selvage PRIVATE block_pool.cpp context.cpp mpi_transport.cpp report.cpp settings.cpp
                               shared_transport.cpp shared_window.cpp)

# shm_open is in a library of its own before glibc 2.34.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(shm_open sys/mman.h SELVAGE_LIBC_HAS_SHM_OPEN)
if(NOT SELVAGE_LIBC_HAS_SHM_OPEN)
  target_link_libraries(selvage PRIVATE rt)
endif()
