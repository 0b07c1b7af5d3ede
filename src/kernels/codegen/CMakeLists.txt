target_sources(selvage PRIVATE cache.cpp statements.cpp cpu/compiler.cpp cpu/generator.cpp cpu/library.cpp cpu/source.cpp)
target_link_libraries(selvage PRIVATE ${CMAKE_DL_LIBS})
