#include "comm/context/device_choice.hpp"

namespace selvage::detail {

DeviceChoice choose_device_path(const DeviceFacts& facts) {
  using Choice = Settings::Choice;
  const MpiFacts& mpi = facts.mpi;
  if (facts.asked != Choice::automatic)
    return {.tries_nccl = facts.asked == Choice::nccl,
            .uses_mpi = facts.asked == Choice::mpi && mpi.reads_device};

  DeviceChoice choice{.tries_nccl = facts.has_nccl && facts.ranks > 1, .uses_mpi = mpi.reads_device};
  if (choice.uses_mpi && mpi.open_mpi_version > 0 && mpi.open_mpi_version < 5) {
    choice.uses_mpi = false;
    choice.why_not_mpi =
        "Open MPI before version 5 tells only how it was built; if it does read device memory, set "
        "SELVAGE_TRANSPORT=mpi";
  }
  if (choice.tries_nccl && choice.uses_mpi && mpi.is_cray && facts.nodes > 1) {
    choice.tries_nccl = false;
    choice.why_not_nccl =
        "it uses TCP between Cray nodes unless it has a network plugin; if it has, set "
        "SELVAGE_TRANSPORT=nccl";
  }
  return choice;
}

}  // namespace selvage::detail
