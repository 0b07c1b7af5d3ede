target_sources(selvage PRIVATE axis_map.cpp by_source.cpp ghosts.cpp reshaping.cpp schedule.cpp slices.cpp)
