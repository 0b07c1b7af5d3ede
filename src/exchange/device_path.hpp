// How cells that lie on a device reach other ranks.
#pragma once

#include "comm/context/context.hpp"
#include "comm/transport/aware_mpi.hpp"
#include "kernels/device/memory.hpp"
#include "kernels/device/queue.hpp"

namespace selvage::detail {

/// Returns the space whose kernels handle cells in `space`. It differs only under `Settings::stage_all`.
[[nodiscard]] Space kernel_space(const Context& context, Space space);

/// Collective. The first call gives the context the best device transport that works on all ranks. With none,
/// messages are staged through the host. It throws if the user asked for a transport that cannot work. Tests
/// pass `pretended` to stand in for another MPI.
void open_device_path(const char* call, Context& context, const std::optional<MpiFacts>& pretended = {});

/// Returns the queue on the device transport's stream. The transport must have a stream.
[[nodiscard]] const Queue& transport_queue(const Context& context);

}  // namespace selvage::detail
