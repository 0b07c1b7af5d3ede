target_sources(selvage PRIVATE bound_exchange.cpp buffers.cpp executable.cpp survey.cpp)
