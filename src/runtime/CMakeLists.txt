target_sources(selvage PRIVATE bound_exchange.cpp buffers.cpp compilation.cpp executable.cpp survey.cpp)
