target_sources(selvage PRIVATE courier.cpp execution.cpp store_room.cpp survey.cpp)
