add_library(selvage_fortran c_side.cpp selvage.F90 selvage_c.f90 series_c.f90)
add_library(selvage::fortran ALIAS selvage_fortran)

# The layout of array descriptors is the Fortran compiler's. Its folder has other headers, which C++ must not see.
execute_process(COMMAND "${CMAKE_Fortran_COMPILER}" -print-file-name=include/ISO_Fortran_binding.h
                OUTPUT_VARIABLE descriptors OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
configure_file("${descriptors}" descriptors/ISO_Fortran_binding.h COPYONLY)
target_include_directories(selvage_fortran SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/descriptors")

set(modules "${CMAKE_CURRENT_BINARY_DIR}/modules")
set(installed_modules "${CMAKE_INSTALL_INCLUDEDIR}/selvage/fortran")
file(MAKE_DIRECTORY "${modules}")
target_include_directories(selvage_fortran
  PUBLIC "$<BUILD_INTERFACE:${modules}>" "$<INSTALL_INTERFACE:${installed_modules}>"
  PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(selvage_fortran PUBLIC MPI::MPI_Fortran PRIVATE selvage)
set_target_properties(selvage_fortran PROPERTIES
  EXPORT_NAME fortran Fortran_MODULE_DIRECTORY "${modules}" POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_property(TARGET selvage_fortran APPEND PROPERTY INSTALL_RPATH "$ORIGIN")

install(TARGETS selvage_fortran EXPORT SelvageFortranTargets)
install(EXPORT SelvageFortranTargets NAMESPACE selvage:: DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/Selvage")
install(DIRECTORY "${modules}/" DESTINATION "${installed_modules}" FILES_MATCHING PATTERN "selvage.mod")

file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(selvage-fortran.pc.in selvage-fortran.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/selvage-fortran.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
