target_sources(selvage PRIVATE accumulator.cpp chain_kernel.cpp chain_loops.cpp chain_operations.cpp
                               chain_passes.cpp copy.cpp copy_list.cpp device_chain.cpp device_copies.cpp
                               device_reduction.cpp device_transpose.cpp launch.cpp for_each.cpp gpu.cpp host_arithmetic.cpp host_chain.cpp
                               host_reduction.cpp host_rows.cpp host_task.cpp layout.cpp local_reduction.cpp
                               memory.cpp queue.cpp spreader.cpp sweeper.cpp tile.cpp tile_builder.cpp
                               tile_grid.cpp tile_prefetch.cpp)
