target_sources(selvage PRIVATE any_array.cpp any_value.cpp call_text.cpp field_copy.cpp gather.cpp movement.cpp
                               plan.cpp program.cpp program_state.cpp recording.cpp)
