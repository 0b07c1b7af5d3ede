# cmake -DBUILD=<folder> -DCONFIG=<type> -DSCRATCH=<folder> -P install_and_move.cmake
# Leaves in SCRATCH only the folder prefix, which was installed somewhere else.
file(REMOVE_RECURSE "${SCRATCH}")
execute_process(COMMAND "${CMAKE_COMMAND}" --install "${BUILD}" --config "${CONFIG}" --prefix "${SCRATCH}/first"
                COMMAND_ERROR_IS_FATAL ANY)
file(RENAME "${SCRATCH}/first" "${SCRATCH}/prefix")
