target_sources(selvage PRIVATE collective.cpp exchange.cpp field.cpp flight.cpp grid.cpp halo.cpp reducer.cpp
                               route.cpp runtime.cpp transfer.cpp walls.cpp)
