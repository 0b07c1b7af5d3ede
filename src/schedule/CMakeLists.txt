target_sources(selvage PRIVATE axis_map.cpp common_core.cpp ghosts.cpp reduction.cpp reshaping.cpp schedule.cpp
                               slices.cpp)
