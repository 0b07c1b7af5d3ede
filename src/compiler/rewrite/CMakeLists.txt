target_sources(selvage PRIVATE constant_folds.cpp loop.cpp movement_folds.cpp reduce_chains.cpp rewriter.cpp
                               rules.cpp simplify.cpp)
