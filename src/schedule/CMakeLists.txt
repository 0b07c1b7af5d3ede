target_sources(selvage PRIVATE axis_map.cpp moves.cpp schedule.cpp)
