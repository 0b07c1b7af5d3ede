target_sources(selvage PRIVATE any_file.cpp atomic_file.cpp attributes.cpp bands.cpp checksum.cpp classic_header.cpp
                               classic_writing.cpp contents.cpp dataset.cpp dimensions.cpp hdf5.cpp input.cpp
                               leftovers.cpp names.cpp output.cpp packing.cpp protection.cpp reading.cpp schema.cpp
                               slabs.cpp source.cpp types.cpp variable.cpp writing.cpp)
if(SELVAGE_WITH_NETCDF)
  target_sources(selvage PRIVATE netcdf.cpp netcdf_schema.cpp)
  target_link_libraries(selvage PRIVATE selvage::netcdf)
endif()
target_link_libraries(selvage PRIVATE hdf5::hdf5_hl hdf5::hdf5 selvage::libdeflate ZLIB::ZLIB)
