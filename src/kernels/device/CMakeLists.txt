target_sources(selvage PRIVATE for_each.cpp gpu.cpp index_kernel.cpp launch.cpp memory.cpp queue.cpp)
