target_sources(selvage PRIVATE averaging.cpp exchange.cpp field.cpp grid.cpp halo.cpp owned_cells.cpp transfers.cpp
                               walls.cpp)
