#include "transport/aware_mpi.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "transport/mpi_check.hpp"

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace selvage::detail {

namespace {

/// It has a communicator of its own, on which messages match by their order alone.
class AwareMpi final : public DeviceTransport {
 public:
  AwareMpi(MPI_Comm comm, std::size_t piece_bytes) : piece_bytes_(piece_bytes) {
    check_mpi("MPI_Comm_dup", MPI_Comm_dup(comm, &comm_));
  }

  [[nodiscard]] const char* name() const override { return "GPU-aware MPI"; }

  void start(Consignment& consignment, void (* /*idle*/)()) override {
    const auto post = [&](const char* call, const auto& function, const Consignment::Message& message) {
      for (std::size_t at = 0; at < message.bytes; at += piece_bytes_) {
        check_mpi(call,
                  function(message.data + at, static_cast<int>(std::min(piece_bytes_, message.bytes - at)),
                           MPI_BYTE, message.peer, 0, comm_, &consignment.requests.emplace_back()));
      }
    };
    for (const Consignment::Message& message : consignment.receives) post("MPI_Irecv", MPI_Irecv, message);
    for (const Consignment::Message& message : consignment.sends) post("MPI_Isend", MPI_Isend, message);
  }

  bool is_done(Consignment& consignment) override {
    int done = 0;
    check_mpi("MPI_Testall", MPI_Testall(static_cast<int>(consignment.requests.size()),
                                         consignment.requests.data(), &done, MPI_STATUSES_IGNORE));
    if (done != 0) consignment.requests.clear();
    return done != 0;
  }

  void close(bool abruptly) override {
    if (!abruptly) MPI_Comm_free(&comm_);
  }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  std::size_t piece_bytes_;
};

}  // namespace

bool mpi_reads(Gpu gpu) {
#if defined(MPIX_CUDA_AWARE_SUPPORT)
  if (gpu == Gpu::cuda) return MPIX_Query_cuda_support() != 0;
#endif
#if defined(OMPI_HAVE_MPI_EXT_ROCM)
  if (gpu == Gpu::hip) return MPIX_Query_rocm_support() != 0;
#endif
#if defined(MPIX_GPU_SUPPORT_CUDA) && defined(MPIX_GPU_SUPPORT_HIP)
  if (gpu == Gpu::cuda || gpu == Gpu::hip) {
    int supported = 0;
    MPIX_GPU_query_support(gpu == Gpu::cuda ? MPIX_GPU_SUPPORT_CUDA : MPIX_GPU_SUPPORT_HIP, &supported);
    if (supported != 0) return true;
  }
#endif
#if defined(CRAY_MPICH_VERSION)
  const char* enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  if (gpu != Gpu::none && enabled != nullptr) return std::string_view(enabled) == "1";
#endif
  static_cast<void>(gpu);
  return false;
}

std::unique_ptr<DeviceTransport> open_aware_mpi(MPI_Comm comm, std::size_t piece_bytes) {
  return std::make_unique<AwareMpi>(comm, piece_bytes);
}

}  // namespace selvage::detail
