target_sources(selvage PRIVATE checkpoint.cpp checkpoint_format.cpp checkpoint_load.cpp checkpoint_save.cpp
                               footer.cpp)
