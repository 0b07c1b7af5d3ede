target_sources(selvage PRIVATE any_array.cpp any_value.cpp borrowed.cpp call_text.cpp eager.cpp gather.cpp overlap.cpp
                               plan.cpp program.cpp program_fields.cpp program_state.cpp recording.cpp)
target_sources(selvage PRIVATE irregular_copy.cpp)
