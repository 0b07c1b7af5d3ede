target_sources(selvage PRIVATE axis_map.cpp ghosts.cpp moves.cpp schedule.cpp)
