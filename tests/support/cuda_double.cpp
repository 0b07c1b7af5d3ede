#include <cstdio>
#include <memory>

#include "support/stream_double.hpp"

using selvage::test::nccl_double;

struct CUevent_st {
  cudaStream_t stream = nullptr;
  std::shared_ptr<bool> reached = std::make_shared<bool>(true);
};

cudaError_t cudaGetDeviceCount(int* count) {
  *count = nccl_double().devices;
  return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaSetDevice(int device) {
  nccl_double().calls.emplace_back("cudaSetDevice");
  return device < nccl_double().devices ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaDeviceGetPCIBusId(char* pciBusId, int len, int device) {
  std::snprintf(pciBusId, len, "0000:%02x:00.0", device);
  return cudaSuccess;
}

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorNoDevice ? "no device" : "another error";
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* leastPriority, int* greatestPriority) {
  *leastPriority = 0;
  *greatestPriority = -1;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* pStream, unsigned int /*flags*/, int /*priority*/) {
  *pStream = new CUstream_st;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  nccl_double().calls.emplace_back("cudaStreamDestroy");
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  stream->poll();
  return stream->work.empty() ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void* userData) {
  stream->add("a kernel", [=] {
    fn(userData);
    return true;
  });
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned int /*flags*/) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  *event = {stream, std::make_shared<bool>(stream == nullptr)};
  if (stream != nullptr)
    stream->add("cudaEventRecord", [reached = event->reached] { return *reached = true; });
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  if (!*event->reached) event->stream->poll();
  return *event->reached ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int /*flags*/) {
  if (stream != nullptr) {
    stream->add("cudaStreamWaitEvent", [reached = event->reached] { return *reached; });
    return cudaSuccess;
  }
  nccl_double().host_waits += *event->reached ? 0 : 1;
  while (!*event->reached) event->stream->poll();
  return cudaSuccess;
}
