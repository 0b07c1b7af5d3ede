target_sources(selvage PRIVATE access.cpp blocking.cpp blueprint.cpp constant_folds.cpp explanation.cpp
                               fetches.cpp graph.cpp grouping.cpp item_reader.cpp items.cpp loop.cpp
                               movement_folds.cpp node_text.cpp placing.cpp recorder.cpp reduce_chains.cpp
                               reduction.cpp regions.cpp rewriter.cpp rounds.cpp rules.cpp simplify.cpp
                               sweep_builder.cpp tables.cpp tiles.cpp)
