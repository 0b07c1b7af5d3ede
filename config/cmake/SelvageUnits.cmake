# How the sources become translation units, and which of them nvcc compiles.
include("${CMAKE_CURRENT_LIST_DIR}/SelvageIncludes.cmake")

# Whether nvcc_wrapper may hand a source of <target> to the host's compiler.
function(_selvage_is_host_only result target source)
  set(${result} OFF PARENT_SCOPE)
  if(NOT (Kokkos_ENABLE_CUDA AND CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper"))
    return()
  endif()
  selvage_includes_kokkos(has_kokkos "${source}")
  # With --host-only, nvcc_wrapper garbles the quotes in a definition.
  get_property(definitions TARGET ${target} PROPERTY COMPILE_DEFINITIONS)
  if(NOT has_kokkos AND NOT definitions MATCHES "\"")
    set(${result} ON PARENT_SCOPE)
  endif()
endfunction()

function(_selvage_arrange_target target directory)
  get_directory_property(build_directory DIRECTORY "${directory}" BINARY_DIR)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  set(host_units "")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${directory}" NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    string(MAKE_C_IDENTIFIER "${folder}" group)

    _selvage_is_host_only(host_only ${target} "${source}")
    if(host_only)
      string(APPEND group _host)
      # CMake leaves a source with flags of its own out of its group. So the flag goes on the group's file.
      get_property(options SOURCE "${source}" DIRECTORY "${directory}" PROPERTY COMPILE_OPTIONS)
      get_property(definitions SOURCE "${source}" DIRECTORY "${directory}" PROPERTY COMPILE_DEFINITIONS)
      if(CMAKE_UNITY_BUILD AND NOT options AND NOT definitions)
        list(APPEND host_units "${build_directory}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx")
      else()
        list(APPEND host_units "${source}")
      endif()
    endif()
    set_source_files_properties("${source}" DIRECTORY "${directory}" PROPERTIES UNITY_GROUP ${group})
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  endforeach()

  # CMake leaves out the include folders that nvcc searches by itself, such as CUDA's.
  list(TRANSFORM CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES PREPEND -idirafter OUTPUT_VARIABLE folders)
  list(REMOVE_DUPLICATES host_units)
  foreach(unit IN LISTS host_units)
    get_property(options SOURCE "${unit}" DIRECTORY "${directory}" PROPERTY COMPILE_OPTIONS)
    if(NOT "--host-only" IN_LIST options)
      set_property(SOURCE "${unit}" DIRECTORY "${directory}" APPEND PROPERTY COMPILE_OPTIONS --host-only ${folders})
    endif()
  endforeach()
endfunction()

function(_selvage_arrange_directory directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    _selvage_arrange_target(${target} "${directory}")
  endforeach()
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _selvage_arrange_directory("${child}")
  endforeach()
endfunction()

# Call this once all targets are defined.
# A unity build then compiles each target's sources as one unit per folder, since most of the time of the compiler,
# and of clang-tidy, goes into the headers of Kokkos, GoogleTest and CLI11. Under nvcc_wrapper, the sources that do
# not include Kokkos are units of their own, for the host's compiler alone.
function(selvage_arrange_units)
  _selvage_arrange_directory("${PROJECT_SOURCE_DIR}")
  # An edit may add an include of Kokkos.
  get_property(scanned GLOBAL PROPERTY SELVAGE_SCANNED_FILES)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scanned})
endfunction()
