selvage_mpi_test(io SOURCES file/attributes_test.cpp checkpoint/checkpoint_test.cpp file/commit_test.cpp file/depth_test.cpp
                            file/locking_test.cpp file/read_test.cpp file/refusal_test.cpp file/series_test.cpp file/sizes_test.cpp
                            file/write_test.cpp file/bands_test.cpp file/twin_test.cpp series/series_test.cpp)
target_compile_definitions(test-io PRIVATE STORED_CHECKPOINT="${CMAKE_CURRENT_SOURCE_DIR}/checkpoint_v1.h5")
target_link_libraries(test-io PRIVATE hdf5::hdf5_hl hdf5::hdf5 ZLIB::ZLIB)

if(SELVAGE_WITH_NETCDF)
  target_sources(test-io PRIVATE file/netcdf_test.cpp)
  target_link_libraries(test-io PRIVATE selvage::netcdf)
endif()

selvage_serial_test(slabs file/slabs_test.cpp)
target_link_libraries(test-slabs PRIVATE hdf5::hdf5)

# A program whose life around its File is the thing under test, and the tests that start it.
selvage_test_executable(io-writer file/writer.cpp)
selvage_test_executable(io-lifetime file/lifetime_test.cpp)
target_link_libraries(test-io-lifetime PRIVATE GTest::gtest_main hdf5::hdf5_hl hdf5::hdf5)
target_compile_definitions(test-io-lifetime PRIVATE
  WRITER="$<TARGET_FILE:test-io-writer>" MPIEXEC="${MPIEXEC_EXECUTABLE}" NUMPROC_FLAG="${MPIEXEC_NUMPROC_FLAG}")
add_dependencies(test-io-lifetime test-io-writer)
add_test(NAME io.lifetime COMMAND test-io-lifetime)
set_tests_properties(io.lifetime PROPERTIES
  TIMEOUT 300 PROCESSORS 3 LABELS mpi ENVIRONMENT "${SELVAGE_TEST_ENVIRONMENT};MPIEXEC_TIMEOUT=60")
