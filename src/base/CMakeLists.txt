target_sources(selvage PRIVATE quoting.cpp scalar.cpp text.cpp)
