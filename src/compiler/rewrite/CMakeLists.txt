target_sources(selvage PRIVATE constant_folds.cpp hoisting.cpp loop.cpp movement_folds.cpp reduce_chains.cpp rewriter.cpp
                               phase_builder.cpp rules.cpp simplify.cpp slabs.cpp sparse_work.cpp split.cpp
                               splitting.cpp)
