// How cells that lie on a device reach other ranks.
#pragma once

#include "comm/context/context.hpp"
#include "comm/transport/aware_mpi.hpp"
#include "kernels/device/memory.hpp"
#include "kernels/device/queue.hpp"

namespace selvage::detail {

/// Whose kernels work on cells that lie in `space`.
[[nodiscard]] Space kernel_space(const Context& context, Space space);

/// Collective. The first call gives the context the best device transport that works on all
/// ranks, if there is one; without it, messages are staged through the host. Throws if one was asked for and
/// cannot work. Tests may pretend to have another MPI.
void open_device_path(const char* call, Context& context, const std::optional<MpiFacts>& pretended = {});

/// The queue of the device transport's stream. It must have one.
[[nodiscard]] const Queue& transport_queue(const Context& context);

}  // namespace selvage::detail
