# Defines selvage::netcdf if netCDF-C is found. The build and the installed package both use this file, since a
# netCDF-C that was built with Autotools has no CMake package.
# Debian's build for MPI has a name and a folder of its own.
find_library(SELVAGE_NETCDF_LIBRARY NAMES netcdf_mpi netcdf NAMES_PER_DIR
             HINTS ${netCDF_ROOT} ENV netCDF_ROOT PATH_SUFFIXES lib64 lib)
cmake_path(GET SELVAGE_NETCDF_LIBRARY PARENT_PATH _selvage_netcdf_folder)
find_path(SELVAGE_NETCDF_INCLUDE netcdf.h HINTS "${_selvage_netcdf_folder}/netcdf/mpi" "${_selvage_netcdf_folder}/.."
          PATH_SUFFIXES include)
if(SELVAGE_NETCDF_INCLUDE AND SELVAGE_NETCDF_LIBRARY AND NOT TARGET selvage::netcdf)
  add_library(selvage::netcdf UNKNOWN IMPORTED)
  set_target_properties(selvage::netcdf PROPERTIES IMPORTED_LOCATION "${SELVAGE_NETCDF_LIBRARY}"
                                                   INTERFACE_INCLUDE_DIRECTORIES "${SELVAGE_NETCDF_INCLUDE}")
endif()
