target_sources(selvage PRIVATE boundary.cpp box_set.cpp box_tree.cpp cuts.cpp decomposition.cpp node_map.cpp
                               rank_layout.cpp seams.cpp stencil.cpp text.cpp tiling.cpp turn.cpp)
