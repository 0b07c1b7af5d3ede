target_sources(selvage PRIVATE copy.cpp copy_list.cpp device_copies.cpp device_transpose.cpp host_arithmetic.cpp
                               host_rows.cpp host_task.cpp layout.cpp mean.cpp movable_copy.cpp spaced_rows.cpp)
