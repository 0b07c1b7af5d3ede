target_sources(selvage PRIVATE accumulator.cpp chain_kernel.cpp chain_loops.cpp chain_operations.cpp
                               chain_passes.cpp device_chain.cpp host_chain.cpp sweeper.cpp tile.cpp
                               tile_builder.cpp tile_grid.cpp tile_prefetch.cpp)
