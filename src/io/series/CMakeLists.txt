target_sources(selvage PRIVATE description.cpp series.cpp xdmf.cpp)
