target_sources(selvage PRIVATE access.cpp graph.cpp printing.cpp recorder.cpp tables.cpp verifier.cpp)
