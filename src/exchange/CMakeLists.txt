target_sources(selvage PRIVATE collective.cpp device_flight.cpp device_path.cpp flight.cpp reducer.cpp reduction_tree.cpp route.cpp
                               runtime.cpp transfer.cpp waiter.cpp)
