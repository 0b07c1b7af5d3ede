# cpack reads this. dpkg-shlibdeps finds what the programs need to run; this adds what a user needs to build.
if(CPACK_GENERATOR STREQUAL "DEB" AND NOT CPACK_DEBIAN_PACKAGE_DEPENDS)
  set(owners "")
  foreach(header IN LISTS CPACK_SELVAGE_HEADERS)
    execute_process(COMMAND dpkg-query --search "${header}" OUTPUT_VARIABLE owner ERROR_QUIET)
    if(owner MATCHES "^[a-z0-9][a-z0-9+.-]+")
      list(APPEND owners "${CMAKE_MATCH_0}")
    else()
      message(WARNING "No Debian package owns ${header}, so whoever installs Selvage must provide that library")
    endif()
  endforeach()
  list(JOIN owners ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
endif()

# The Python package's folder depends on the prefix, so the install must see the real one, and not that of staging.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(CPACK_SET_DESTDIR ON)
  set(CPACK_INSTALL_PREFIX /usr)
endif()
