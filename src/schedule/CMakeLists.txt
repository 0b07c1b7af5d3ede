target_sources(selvage PRIVATE axis_map.cpp blocks.cpp common_core.cpp folds.cpp ghosts.cpp reads.cpp reduction.cpp
                               reshaping.cpp schedule.cpp seam_read.cpp slices.cpp topology.cpp twins.cpp)
