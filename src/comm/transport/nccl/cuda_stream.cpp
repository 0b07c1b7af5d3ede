#include "comm/transport/nccl/cuda_stream.hpp"

#include <utility>

#include "geometry/text.hpp"

namespace selvage::detail {

void check_cuda(const char* call, cudaError_t status) {
  if (status != cudaSuccess) fail("{} failed: {}", call, cudaGetErrorString(status));
}

std::shared_ptr<CudaStream> CudaStream::of_process() {
  static auto* const known = new std::weak_ptr<CudaStream>;
  std::shared_ptr<CudaStream> stream = known->lock();
  if (!stream) *known = stream = std::make_shared<CudaStream>();
  return stream;
}

CudaStream::CudaStream() {
  int lowest = 0;
  int highest = 0;
  check_cuda("cudaDeviceGetStreamPriorityRange", cudaDeviceGetStreamPriorityRange(&lowest, &highest));
  check_cuda("cudaStreamCreateWithPriority",
             cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking, highest));
}

CudaStream::~CudaStream() {
  for (cudaEvent_t event : events_) cudaEventDestroy(event);
  cudaStreamDestroy(stream_);
}

int CudaStream::take_event() {
  if (spare_.empty()) {
    cudaEvent_t event = nullptr;
    check_cuda("cudaEventCreateWithFlags", cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    spare_.push_back(static_cast<int>(events_.size()));
    events_.push_back(event);
  }
  const int number = spare_.back();
  spare_.pop_back();
  return number;
}

void CudaStream::order(cudaStream_t first, cudaStream_t then) {
  // cudaStreamWaitEvent waits for the latest recording before it, so the event can be reused at once.
  const int number = take_event();
  spare_.push_back(number);
  check_cuda("cudaEventRecord", cudaEventRecord(events_[number], first));
  check_cuda("cudaStreamWaitEvent", cudaStreamWaitEvent(then, events_[number], 0));
}

void CudaStream::call(void (*work)(void*), void* argument) {
  check_cuda("cudaLaunchHostFunc", cudaLaunchHostFunc(stream_, work, argument));
}

void CudaStream::mark(DeviceBatch& batch) {
  batch.event = take_event();
  check_cuda("cudaEventRecord", cudaEventRecord(events_[batch.event], stream_));
}

bool CudaStream::has_passed(DeviceBatch& batch) {
  const cudaError_t status = cudaEventQuery(events_[batch.event]);
  if (status == cudaErrorNotReady) return false;
  check_cuda("cudaEventQuery", status);
  spare_.push_back(std::exchange(batch.event, -1));
  return true;
}

}  // namespace selvage::detail
