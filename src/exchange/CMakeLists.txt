target_sources(selvage PRIVATE collective.cpp flight.cpp grid.cpp route.cpp runtime.cpp transfer.cpp walls.cpp)
