add_executable(selvage-command carrier.cpp coordinates.cpp info.cpp job.cpp main.cpp plan.cpp report.cpp
                               request.cpp rotate.cpp slice.cpp transform.cpp)
target_link_libraries(selvage-command PRIVATE selvage_common)
set_target_properties(selvage-command PROPERTIES OUTPUT_NAME selvage)
install(TARGETS selvage-command)
