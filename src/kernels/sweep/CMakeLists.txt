target_sources(selvage PRIVATE tile.cpp tile_builder.cpp tile_grid.cpp tile_prefetch.cpp tiled_costs.cpp tiled_sweep.cpp
                               tiling.cpp)
