# The package is put together in python/selvage of the build folder, with links to its Python files.
set(package "${PROJECT_BINARY_DIR}/python/selvage")
file(GLOB python_files CONFIGURE_DEPENDS selvage/*.py selvage/*.pyi selvage/py.typed)
file(MAKE_DIRECTORY "${package}")
foreach(file IN LISTS python_files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK "${file}" "${package}/${name}" SYMBOLIC)
endforeach()

Python_add_library(selvage_python MODULE WITH_SOABI
                   arrays.cpp borrowing.cpp files.cpp geometry.cpp halos.cpp module.cpp programs.cpp)
target_include_directories(selvage_python PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(selvage_python PRIVATE selvage pybind11::headers fmt::fmt-header-only)
# Calls within a static Selvage are then direct, as they are in a program.
target_link_options(selvage_python PRIVATE LINKER:--exclude-libs,libselvage.a)
set_target_properties(selvage_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}"
                                                CXX_VISIBILITY_PRESET hidden)

if(SKBUILD)
  set(site .)
else()
  # The folder depends on the prefix, which may be given as late as `cmake --install`.
  set(site "\${selvage_site}")
  install(CODE "execute_process(COMMAND [[${Python_EXECUTABLE}]] [[${CMAKE_CURRENT_SOURCE_DIR}/site_folder.py]]
                                        \"\${CMAKE_INSTALL_PREFIX}\"
                                OUTPUT_VARIABLE selvage_site OUTPUT_STRIP_TRAILING_WHITESPACE
                                COMMAND_ERROR_IS_FATAL ANY)"
          COMPONENT python)
  set_property(TARGET selvage_python APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../../../../${CMAKE_INSTALL_LIBDIR}")
endif()
install(TARGETS selvage_python LIBRARY DESTINATION "${site}/selvage" COMPONENT python)
install(FILES ${python_files} DESTINATION "${site}/selvage" COMPONENT python)
