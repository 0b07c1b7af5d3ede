target_sources(selvage PRIVATE any_array.cpp gather.cpp movement.cpp)
