target_sources(selvage PRIVATE arguments.cpp call.cpp checkpoints.cpp exchanges.cpp grids.cpp
                               halos.cpp movements.cpp seams.cpp series.cpp)
if(SELVAGE_WITH_HDF5)
  target_sources(selvage PRIVATE field_checkpoint.cpp)
endif()
