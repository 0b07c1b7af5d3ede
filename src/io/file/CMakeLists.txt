target_sources(selvage PRIVATE any_file.cpp atomic_file.cpp attributes.cpp bands.cpp checksum.cpp contents.cpp dataset.cpp
                               dimensions.cpp hdf5.cpp input.cpp names.cpp output.cpp packing.cpp
                               reading.cpp slabs.cpp types.cpp writing.cpp)
target_link_libraries(selvage PRIVATE hdf5::hdf5_hl hdf5::hdf5 selvage::libdeflate ZLIB::ZLIB)
