#pragma once

#include "table.hpp"
#include "transport/device_transport.hpp"

namespace bench {

/// Times a message from each rank to itself, on a non-blocking and on a blocking communicator from `open`.
void compare_nccl_communicators(selvage::detail::DeviceOpener open, const Effort& effort, Results& results);

}  // namespace bench
