target_sources(selvage PRIVATE aliasing.cpp tile.cpp tile_builder.cpp tile_grid.cpp tile_memory.cpp tile_points.cpp
                               tile_prefetch.cpp tiled_costs.cpp tiled_sweep.cpp
                               tiling.cpp)
