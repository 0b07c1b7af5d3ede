# Runs tests under sanitizers without compiling them again. The library's sources are compiled once more for each
# sanitizer, and a test's object files are linked once more, with those in place of the library.
set(SELVAGE_SANITIZERS "" CACHE STRING "Also run tests under these sanitizers: address, thread or both")

# For each sanitizer: its flags, the sources that get them, what its programs also link, and their environment.
# A null pointer crashes without a check, and GCC compiles much faster if it checks addresses by calls.
set(selvage_address_flags -fsanitize=address,undefined -fno-sanitize=null,vptr -fno-sanitize-recover=all
                          $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
# To save a third of its build, this leaves out `compiler` and `array`. The preset `sanitize` instruments those too.
set(selvage_address_sources "/(src/(base|geometry|schedule|comm|kernels|exchange|halo|runtime|io|bindings)|apps)/")
set(selvage_address_support leak_check.cpp)
set(selvage_address_environment LSAN_OPTIONS=print_suppressions=0
    ASAN_OPTIONS=detect_leaks=1:detect_stack_use_after_return=0:malloc_context_size=8:quarantine_size_mb=32)

set(selvage_thread_flags -fsanitize=thread)
set(selvage_thread_sources "/src/(kernels|runtime)/")  # what runs inside Queue::on_host
set(selvage_thread_support real_threads.cpp)
set(selvage_thread_environment TSAN_OPTIONS=halt_on_error=1:detect_deadlocks=0)  # the only locks are MPI's

# Sanitized code is 10 to 70 times slower, so it gets fewer random cases, and not the longest tests.
set(selvage_sanitizer_environment
    SELVAGE_TEST_PERCENT=10 SELVAGE_TEST_SOAK=100
    "GTEST_FILTER=-ThousandsOfRanks.*:Plan.MayBeTenThousand*:*.TakesLongAndWide*:*.TheWidestMultiOp*:*.ManyGrids*")

# Older sanitizers cannot start where Linux randomises 32 bits of an address. Some containers forbid turning that off.
set(selvage_sanitizer_launcher "")
if(SELVAGE_SANITIZERS)
  execute_process(COMMAND setarch -R true RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(status EQUAL 0)
    set(selvage_sanitizer_launcher setarch -R)
  endif()
endif()

foreach(sanitizer address thread)
  add_library(selvage_${sanitizer}_support OBJECT EXCLUDE_FROM_ALL support/${selvage_${sanitizer}_support})
  target_link_libraries(selvage_${sanitizer}_support PRIVATE selvage_test_support)
  add_custom_target(${sanitizer}-tests)
endforeach()

# Defines <library>_<sanitizer>, the unoptimised and instrumented objects of a static library.
function(_selvage_instrument library sanitizer)
  get_target_property(folder ${library} SOURCE_DIR)
  get_target_property(sources ${library} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  set(copy ${library}_${sanitizer})
  add_library(${copy} OBJECT EXCLUDE_FROM_ALL)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}")
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE name)
    if("/${name}" MATCHES "${selvage_${sanitizer}_sources}")
      target_sources(${copy} PRIVATE "${source}")
    endif()
  endforeach()
  target_link_libraries(${copy} PRIVATE "$<TARGET_GENEX_EVAL:${library},$<TARGET_PROPERTY:${library},LINK_LIBRARIES>>"
                                        ${library})
  target_include_directories(${copy} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_compile_definitions(${copy} PRIVATE $<TARGET_PROPERTY:${library},COMPILE_DEFINITIONS>)
  # The tests link fmt's own library, which saves compiling fmt in every unit.
  target_compile_options(${copy} PRIVATE $<TARGET_PROPERTY:${library},COMPILE_OPTIONS> -O0 -g1 -UFMT_HEADER_ONLY
                                         ${selvage_${sanitizer}_flags})
  target_precompile_headers(${copy} PRIVATE $<TARGET_PROPERTY:${library},PRECOMPILE_HEADERS>)
endfunction()

# selvage_sanitized_program(<program> <sanitizer> [<library>...])
# Defines <program>-<sanitizer>, in which Selvage and the other libraries that are named are instrumented.
function(selvage_sanitized_program program sanitizer)
  if(TARGET ${program}-${sanitizer})
    return()
  endif()
  # The instrumented objects come first, so that the linker takes their copies of inline functions.
  set(objects "")
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=${sanitizer}")
    foreach(library selvage ${ARGN})
      if(NOT TARGET ${library}_${sanitizer})
        _selvage_instrument(${library} ${sanitizer})
      endif()
      list(APPEND objects $<TARGET_OBJECTS:${library}_${sanitizer}>)
    endforeach()
  endif()
  add_executable(${program}-${sanitizer} ${objects} $<TARGET_OBJECTS:${program}>
                                         $<TARGET_OBJECTS:selvage_${sanitizer}_support>)
  # So does fmt, or else the linker would take the plain library's objects for the sake of their copy of it.
  target_link_libraries(${program}-${sanitizer} PRIVATE $<TARGET_LINKER_FILE:fmt::fmt>
                        "$<TARGET_GENEX_EVAL:${program},$<TARGET_PROPERTY:${program},LINK_LIBRARIES>>")
  target_link_options(${program}-${sanitizer} PRIVATE -no-pie ${selvage_${sanitizer}_flags})  # links faster
  add_dependencies(${sanitizer}-tests ${program}-${sanitizer})
endfunction()

# selvage_sanitized_run(<name> <sanitizer> PROGRAM <program> RANKS <n>... [LIBRARIES <library>...]
#                       [ARGUMENTS <argument>...] [ENVIRONMENT <name=value>...])
# If SELVAGE_SANITIZERS has that sanitizer, adds the tests <name>.<sanitizer>.np<n>, with it as their label.
function(selvage_sanitized_run name sanitizer)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "PROGRAM" "RANKS;LIBRARIES;ARGUMENTS;ENVIRONMENT")
  if(sanitizer IN_LIST SELVAGE_SANITIZERS)
    selvage_sanitized_program(${arg_PROGRAM} ${sanitizer} ${arg_LIBRARIES})
    selvage_mpi_run(${name}.${sanitizer} RANKS ${arg_RANKS} SANITIZER ${sanitizer} ENVIRONMENT ${arg_ENVIRONMENT}
                    COMMAND $<TARGET_FILE:${arg_PROGRAM}-${sanitizer}> ${arg_ARGUMENTS})
  endif()
endfunction()
