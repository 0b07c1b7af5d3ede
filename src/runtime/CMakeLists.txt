target_sources(selvage PRIVATE bound_exchange.cpp bound_totals.cpp buffers.cpp compilation.cpp executable.cpp rows.cpp
                               survey.cpp twins.cpp)
