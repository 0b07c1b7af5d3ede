target_sources(selvage PRIVATE chain_operations.cpp device_chain.cpp host_chain.cpp interpreter.cpp)
