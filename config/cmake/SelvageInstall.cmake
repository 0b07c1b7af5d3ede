include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Selvage")
install(TARGETS selvage EXPORT SelvageTargets)
install(DIRECTORY include/selvage DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES "${PROJECT_BINARY_DIR}/include/selvage/config.h" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/selvage")
install(EXPORT SelvageTargets NAMESPACE selvage:: DESTINATION "${package_dir}")

configure_package_config_file(config/cmake/SelvageConfig.cmake.in SelvageConfig.cmake
                              INSTALL_DESTINATION "${package_dir}")
write_basic_package_version_file(SelvageConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/SelvageConfig.cmake" "${PROJECT_BINARY_DIR}/SelvageConfigVersion.cmake"
              config/cmake/SelvageKokkos.cmake config/cmake/SelvageLibdeflate.cmake config/cmake/SelvageNetcdfLibrary.cmake
        DESTINATION "${package_dir}")

include(config/cmake/SelvagePkgConfig.cmake)
selvage_write_pkg_config("${PROJECT_BINARY_DIR}/selvage.pc")
install(FILES "${PROJECT_BINARY_DIR}/selvage.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  include(config/cmake/SelvageCPack.cmake)
endif()
