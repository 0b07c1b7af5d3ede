target_sources(selvage PRIVATE blocking.cpp body_builder.cpp bounds.cpp chain_merging.cpp exchange_grouping.cpp explanation.cpp fusion.cpp
                               kernel_builder.cpp placing.cpp planner.cpp rounds.cpp stages.cpp step_parts.cpp
                               store_assignment.cpp tasks.cpp
                               use_resolver.cpp)
