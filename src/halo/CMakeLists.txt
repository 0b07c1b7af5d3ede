target_sources(selvage PRIVATE exchange.cpp field.cpp grid.cpp halo.cpp walls.cpp owned_cells.cpp)
