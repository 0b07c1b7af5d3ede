#pragma once

#include "comm/transport/device_transport.hpp"
#include "table.hpp"

namespace bench {

/// Times a message from each rank to itself, on a non-blocking and on a blocking communicator from `open`.
void compare_nccl_communicators(selvage::detail::DeviceOpener open, const Effort& effort, Results& results);

}  // namespace bench
