# Defines selvage::nccl, with the CUDA runtime, if both are installed. NCCL_ROOT and CUDAToolkit_ROOT say where.
# Only their host interfaces are used, so no CUDA compiler is needed.
set(SELVAGE_NCCL AUTO CACHE STRING "Build the NCCL transport: AUTO, ON or OFF")
set_property(CACHE SELVAGE_NCCL PROPERTY STRINGS AUTO ON OFF)

if(SELVAGE_NCCL AND NOT TARGET selvage::nccl)
  set(_selvage_hints HINTS ${NCCL_ROOT} $ENV{NCCL_ROOT} ${_selvage_cuda_roots})
  find_path(SELVAGE_NCCL_INCLUDE nccl.h ${_selvage_hints} PATH_SUFFIXES include)
  find_library(SELVAGE_NCCL_LIBRARY nccl ${_selvage_hints} PATH_SUFFIXES lib64 lib)
  find_path(SELVAGE_CUDART_INCLUDE cuda_runtime_api.h ${_selvage_hints} PATH_SUFFIXES include ${_selvage_cuda_target}/include)
  find_library(SELVAGE_CUDART_LIBRARY cudart ${_selvage_hints} PATH_SUFFIXES lib64 lib ${_selvage_cuda_target}/lib)

  if(SELVAGE_NCCL_INCLUDE AND SELVAGE_NCCL_LIBRARY AND SELVAGE_CUDART_INCLUDE AND SELVAGE_CUDART_LIBRARY)
    message(STATUS "Found NCCL: ${SELVAGE_NCCL_LIBRARY}")
    add_library(selvage::nccl INTERFACE IMPORTED)
    target_include_directories(selvage::nccl INTERFACE "${SELVAGE_CUDART_INCLUDE}" "${SELVAGE_NCCL_INCLUDE}")
    target_link_libraries(selvage::nccl INTERFACE "${SELVAGE_NCCL_LIBRARY}" "${SELVAGE_CUDART_LIBRARY}")
    add_library(selvage::nccl_library UNKNOWN IMPORTED)
    set_target_properties(selvage::nccl_library PROPERTIES IMPORTED_LOCATION "${SELVAGE_NCCL_LIBRARY}")
    # conda-forge's NCCL needs the newer C++ runtime that lies beside it, which is found only at run time.
    set_property(TARGET selvage::nccl selvage::nccl_library PROPERTY INTERFACE_LINK_OPTIONS LINKER:--allow-shlib-undefined)
  elseif(SELVAGE_NCCL STREQUAL "AUTO")
    message(STATUS "NCCL or the CUDA runtime was not found, so there is no NCCL transport; set NCCL_ROOT")
  else()
    message(FATAL_ERROR "SELVAGE_NCCL is ON, but NCCL or the CUDA runtime was not found; set NCCL_ROOT")
  endif()
endif()

# Only a Kokkos for CUDA has cells that NCCL can move.
set(SELVAGE_WITH_NCCL OFF)
if(TARGET selvage::nccl AND Kokkos_ENABLE_CUDA)
  set(SELVAGE_WITH_NCCL ON)
endif()
