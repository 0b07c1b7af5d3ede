target_sources(selvage PRIVATE copy.cpp copy_list.cpp device_copies.cpp for_each.cpp host_arithmetic.cpp
                               host_rows.cpp host_task.cpp memory.cpp queue.cpp)
