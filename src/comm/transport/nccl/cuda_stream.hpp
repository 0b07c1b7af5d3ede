#pragma once

#include <cuda_runtime_api.h>

#include "comm/transport/device_transport.hpp"

namespace selvage::detail {

/// Throws unless the call succeeded.
void check_cuda(const char* call, cudaError_t status);

/// A high-priority stream of the current device, so that an exchange does not queue behind the work that is
/// meant to hide it.
class CudaStream final : public DeviceStream {
 public:
  /// The process's one stream, which lasts while anything uses it. NCCL needs the same order of launches on
  /// every rank, also between communicators, and only one stream keeps that order on the device.
  [[nodiscard]] static std::shared_ptr<CudaStream> of_process();

  CudaStream();
  ~CudaStream() override;

  [[nodiscard]] cudaStream_t get() const { return stream_; }
  [[nodiscard]] void* handle() const override { return stream_; }
  void follow(void* other) override { order(static_cast<cudaStream_t>(other), stream_); }
  void lead(void* other) override { order(stream_, static_cast<cudaStream_t>(other)); }
  void call(void (*work)(void*), void* argument) override;
  void mark(DeviceBatch& batch) override;

  /// Whether the event that `mark` recorded for the batch has happened. If so, the event is released.
  [[nodiscard]] bool has_passed(DeviceBatch& batch);

  /// Whether work is still queued. After an error, none is.
  [[nodiscard]] bool is_busy() const { return cudaStreamQuery(stream_) == cudaErrorNotReady; }

 private:
  void order(cudaStream_t first, cudaStream_t then);
  [[nodiscard]] int take_event();

  cudaStream_t stream_ = nullptr;
  std::vector<cudaEvent_t> events_;
  std::vector<int> spare_;
};

}  // namespace selvage::detail
