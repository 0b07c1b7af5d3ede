# Defines selvage::libdeflate if libdeflate is found. libdeflate_ROOT says where.
# The build and the installed package both use this file, since libdeflate has no CMake package before version 1.15.
find_path(SELVAGE_LIBDEFLATE_INCLUDE libdeflate.h HINTS ${libdeflate_ROOT} ENV libdeflate_ROOT PATH_SUFFIXES include)
find_library(SELVAGE_LIBDEFLATE_LIBRARY deflate HINTS ${libdeflate_ROOT} ENV libdeflate_ROOT PATH_SUFFIXES lib64 lib)
if(SELVAGE_LIBDEFLATE_INCLUDE AND SELVAGE_LIBDEFLATE_LIBRARY AND NOT TARGET selvage::libdeflate)
  add_library(selvage::libdeflate UNKNOWN IMPORTED)
  set_target_properties(selvage::libdeflate PROPERTIES IMPORTED_LOCATION "${SELVAGE_LIBDEFLATE_LIBRARY}"
                                                       INTERFACE_INCLUDE_DIRECTORIES "${SELVAGE_LIBDEFLATE_INCLUDE}")
endif()
