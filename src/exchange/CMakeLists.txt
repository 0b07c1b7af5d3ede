target_sources(selvage PRIVATE collective.cpp device_flight.cpp device_path.cpp exchange.cpp field.cpp
                               flight.cpp grid.cpp halo.cpp reducer.cpp route.cpp runtime.cpp transfer.cpp
                               waiter.cpp walls.cpp)
