target_sources(selvage PRIVATE axis_map.cpp common_core.cpp ghosts.cpp reshaping.cpp schedule.cpp slices.cpp)
