target_sources(selvage PRIVATE any_array.cpp field_copy.cpp gather.cpp movement.cpp)
