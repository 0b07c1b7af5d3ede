target_sources(selvage PRIVATE fetches.cpp regions.cpp)
