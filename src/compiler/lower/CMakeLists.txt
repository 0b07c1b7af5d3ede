target_sources(selvage PRIVATE blocking.cpp blueprint.cpp explanation.cpp grouping.cpp item_reader.cpp items.cpp
                               placing.cpp rounds.cpp sweep_builder.cpp tiles.cpp)
