#include "comm/transport/aware_mpi.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "comm/transport/mpi_check.hpp"

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace selvage::detail {

namespace {

/// This transport has a communicator of its own, on which messages match by their order alone.
class AwareMpi final : public DeviceTransport {
 public:
  AwareMpi(MPI_Comm comm, std::size_t piece_bytes) : piece_bytes_(piece_bytes) {
    check_mpi("MPI_Comm_dup", MPI_Comm_dup(comm, &comm_));
  }

  [[nodiscard]] const char* name() const override { return "GPU-aware MPI"; }

  void start(DeviceBatch& batch, void (* /*idle*/)()) override {
    const auto post = [&](const char* call, const auto& function, const DeviceBatch::Message& message,
                          DeviceBatch::Message* received) {
      for (std::size_t at = 0; at < message.bytes; at += piece_bytes_) {
        const auto bytes = static_cast<int>(std::min(piece_bytes_, message.bytes - at));
        batch.pieces.push_back({MPI_REQUEST_NULL, bytes, received});
        check_mpi(call, function(message.data + at, bytes, MPI_BYTE, message.peer, 0, comm_,
                                 &batch.pieces.back().request));
      }
    };
    for (DeviceBatch::Message& message : batch.receives) {
      message.has_wrong_size = false;
      post("MPI_Irecv", MPI_Irecv, message, &message);
    }
    for (const DeviceBatch::Message& message : batch.sends) post("MPI_Isend", MPI_Isend, message, nullptr);
  }

  bool is_done(DeviceBatch& batch) override {
    while (!batch.pieces.empty() && has_ended(batch.pieces.back())) batch.pieces.pop_back();
    return batch.pieces.empty();
  }

  void close(bool abruptly) override {
    if (!abruptly) MPI_Comm_free(&comm_);
  }

 private:
  static bool has_ended(DeviceBatch::Piece& piece) {
    if (piece.received == nullptr) return test_request(piece.request);
    MPI_Status status;
    const ReceiveState state = test_receive(piece.request, &status);
    if (state == ReceiveState::pending) return false;
    // A message that is too short leaves the stamp of the one before it in place.
    int bytes = -1;
    if (state == ReceiveState::received) MPI_Get_count(&status, MPI_BYTE, &bytes);
    if (bytes != piece.bytes) piece.received->has_wrong_size = true;
    return true;
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  std::size_t piece_bytes_;
};

bool mpi_reads(Gpu gpu) {
#if defined(MPIX_CUDA_AWARE_SUPPORT)
  if (gpu == Gpu::cuda) return MPIX_Query_cuda_support() != 0;
#endif
#if defined(OMPI_HAVE_MPI_EXT_ROCM)
  if (gpu == Gpu::hip) return MPIX_Query_rocm_support() != 0;
#endif
#if defined(MPIX_GPU_SUPPORT_CUDA)
  const auto mpich_supports = [](int kind) {
    int supported = 0;
    MPIX_GPU_query_support(kind, &supported);
    return supported != 0;
  };
  if (gpu == Gpu::cuda && mpich_supports(MPIX_GPU_SUPPORT_CUDA)) return true;
#endif
#if defined(MPIX_GPU_SUPPORT_HIP)
  if (gpu == Gpu::hip && mpich_supports(MPIX_GPU_SUPPORT_HIP)) return true;
#endif
#if defined(MPIX_GPU_SUPPORT_ZE)
  if (gpu == Gpu::sycl && mpich_supports(MPIX_GPU_SUPPORT_ZE)) return true;
#endif
#if defined(CRAY_MPICH_VERSION)
  const char* enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  if (gpu != Gpu::none && enabled != nullptr) return std::string_view(enabled) == "1";
#endif
  static_cast<void>(gpu);
  return false;
}

}  // namespace

MpiFacts mpi_facts(Gpu gpu) {
  MpiFacts facts{.reads_device = mpi_reads(gpu)};
#if defined(OMPI_MAJOR_VERSION)
  facts.open_mpi_version = OMPI_MAJOR_VERSION;
#endif
#if defined(CRAY_MPICH_VERSION)
  facts.is_cray = true;
#endif
  return facts;
}

std::unique_ptr<DeviceTransport> open_aware_mpi(MPI_Comm comm, std::size_t piece_bytes) {
  return std::make_unique<AwareMpi>(comm, piece_bytes);
}

}  // namespace selvage::detail
