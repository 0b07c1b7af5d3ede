target_sources(selvage PRIVATE accumulator.cpp chain_loops.cpp chain_operations.cpp chain_passes.cpp device_chain.cpp
                               host_chain.cpp interpreter.cpp)
