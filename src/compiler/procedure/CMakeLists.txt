target_sources(selvage PRIVATE fetches.cpp procedure.cpp regions.cpp sweep.cpp sweep_body.cpp)
