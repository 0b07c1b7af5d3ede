target_sources(selvage PRIVATE axis_map.cpp ghosts.cpp reshaping.cpp schedule.cpp slices.cpp)
