#include "exchange/device_path.hpp"

#include <array>
#include <utility>

#include "comm/context/device_choice.hpp"
#include "exchange/collective.hpp"
#include "geometry/text.hpp"
#include "kernels/device/gpu.hpp"

namespace selvage::detail {

namespace {

/// Exchanges of device cells, and NCCL, must end before Kokkos does, which may be long before MPI.
void close_before_kokkos() {
  static bool arranged = false;
  if (std::exchange(arranged, true)) return;
  const Queue first;  // the queues' own hook must run after this one, so is added before it
  at_kokkos_finalize(Context::close_all_devices);
}

}  // namespace

Space kernel_space(const Context& context, Space space) {
  // A real device cannot read the host's cells.
  return context.settings().stage_all && default_space() == Space::host ? Space::device : space;
}

void open_device_path(const char* call, Context& context, const std::optional<MpiFacts>& pretended) {
  const Settings& settings = context.settings();
  DevicePath& path = context.device;
  if (path.is_chosen || kernel_space(context, default_space()) == Space::host) return;
  ensure_kokkos(call);
  close_before_kokkos();
  // After this check no rank waits for this one's pending exchanges, so blocking MPI calls are safe.
  require_agreement(context.comm(), call, "its first cells on a device");
  MpiFacts mpi =
      pretended.value_or(settings.mpi_reads_device ? MpiFacts{.reads_device = true} : mpi_facts(gpu_kind()));
  std::array<Index, 1> on_all = {mpi.reads_device ? 1 : 0};
  all_reduce(context.comm(), on_all, MPI_MIN);
  mpi.reads_device = on_all[0] == 1;
  const DeviceChoice choice = choose_device_path({.asked = settings.transport,
                                                  .ranks = context.size(),
                                                  .nodes = context.nodes(),
                                                  .has_nccl = settings.open_nccl != nullptr,
                                                  .mpi = mpi});

  path.why_not_nccl = choice.why_not_nccl;
  if (choice.tries_nccl) {
    path.transport = settings.open_nccl({context.comm(), gpu_number(), settings.timeout}, path.why_not_nccl);
    if (!path.transport && settings.transport == Settings::Choice::nccl) {
      fail("{}: SELVAGE_TRANSPORT is nccl, but {}; set it to auto or mpi", call, path.why_not_nccl);
    }
  }
  if (!path.transport && choice.uses_mpi)
    path.transport = open_aware_mpi(context.comm(), settings.piece_bytes);
  if (!path.transport) path.why_not_mpi = choice.why_not_mpi;
  path.is_chosen = true;
  path.name = path.transport ? path.transport->name() : "the host, in pinned memory";
  if (!path.transport || path.transport->stream() == nullptr) return;
  const auto queue = std::make_shared<Queue>();
  bind_stream(*queue, path.transport->stream()->handle());
  path.queue = queue;
}

const Queue& transport_queue(const Context& context) {
  return *static_cast<const Queue*>(context.device.queue.get());
}

}  // namespace selvage::detail
