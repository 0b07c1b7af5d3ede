target_sources(selvage PRIVATE boundary.cpp box_set.cpp cuts.cpp decomposition.cpp node_map.cpp rank_layout.cpp
                               stencil.cpp text.cpp tiling.cpp)
