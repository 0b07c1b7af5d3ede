# Defines selvage::nvrtc, if NVRTC and the header of CUDA's driver are installed. CUDAToolkit_ROOT says where.
set(SELVAGE_NVRTC AUTO CACHE STRING "Generate kernels for NVIDIA's GPUs: AUTO, ON or OFF")
set_property(CACHE SELVAGE_NVRTC PROPERTY STRINGS AUTO ON OFF)

# Where the parts of CUDA may be. NCCL is looked for there too.
find_program(SELVAGE_NVCC nvcc)
cmake_path(GET SELVAGE_NVCC PARENT_PATH _selvage_nvcc_folder)
set(_selvage_cuda_roots ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_HOME} "${_selvage_nvcc_folder}/.." /usr/local/cuda)
set(_selvage_cuda_target "targets/${CMAKE_SYSTEM_PROCESSOR}-linux")

if(SELVAGE_NVRTC AND NOT TARGET selvage::nvrtc)
  find_path(SELVAGE_NVRTC_INCLUDE nvrtc.h HINTS ${_selvage_cuda_roots} PATH_SUFFIXES include ${_selvage_cuda_target}/include)
  find_path(SELVAGE_CUDA_INCLUDE cuda.h HINTS ${_selvage_cuda_roots} PATH_SUFFIXES include ${_selvage_cuda_target}/include)
  find_library(SELVAGE_NVRTC_LIBRARY nvrtc HINTS ${_selvage_cuda_roots} PATH_SUFFIXES lib64 lib ${_selvage_cuda_target}/lib)
  if(SELVAGE_NVRTC_INCLUDE AND SELVAGE_CUDA_INCLUDE AND SELVAGE_NVRTC_LIBRARY)
    message(STATUS "Found NVRTC: ${SELVAGE_NVRTC_LIBRARY}")
    add_library(selvage::nvrtc UNKNOWN IMPORTED)
    set_target_properties(selvage::nvrtc PROPERTIES IMPORTED_LOCATION "${SELVAGE_NVRTC_LIBRARY}")
  elseif(SELVAGE_NVRTC STREQUAL "AUTO")
    message(STATUS "NVRTC was not found, so operators on a GPU are interpreted; set CUDAToolkit_ROOT")
  else()
    message(FATAL_ERROR "SELVAGE_NVRTC is ON, but NVRTC or cuda.h was not found; set CUDAToolkit_ROOT")
  endif()
endif()

set(SELVAGE_WITH_NVRTC OFF)
if(TARGET selvage::nvrtc AND Kokkos_ENABLE_CUDA)
  set(SELVAGE_WITH_NVRTC ON)
endif()
