target_sources(selvage PRIVATE device_reduction.cpp host_reduction.cpp local_reduction.cpp sweep_kernels.cpp
                               vector_sum.cpp)
