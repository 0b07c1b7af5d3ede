target_sources(selvage PRIVATE for_each.cpp gpu.cpp launch.cpp memory.cpp queue.cpp)
