target_sources(selvage PRIVATE access.cpp graph.cpp printing.cpp recorder.cpp recorder_joins.cpp
                               recorder_points.cpp repeats.cpp tables.cpp verifier.cpp)
target_sources(selvage PRIVATE recorder_seams.cpp)
