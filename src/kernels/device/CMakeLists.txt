target_sources(selvage PRIVATE device_index.cpp for_each.cpp gpu.cpp index_kernel.cpp launch.cpp memory.cpp queue.cpp)
