target_sources(selvage PRIVATE context.cpp device_choice.cpp ledger.cpp memory_limits.cpp node_survey.cpp report.cpp
                               settings.cpp variables.cpp watchdog.cpp)
