#pragma once

#include <mpi.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace selvage::detail {

/// The messages of one exchange, in device memory. There is at most one to and one from each peer.
struct DeviceBatch {
  struct Message {
    int peer;
    std::byte* data;
    std::size_t bytes;
    bool has_wrong_size = false;  ///< set on a receive by the transports that can tell
  };

  struct Piece {
    MPI_Request request;
    int bytes;
    Message* received;  ///< null for a send
  };

  std::vector<Message> sends;
  std::vector<Message> receives;

  // Only the transport uses these.
  std::vector<Piece> pieces = {};
  int event = -1;
  std::chrono::steady_clock::time_point started = {};
};

/// A queue of work on a device. Streams are a `cudaStream_t` or its like, and null is the default one.
class DeviceStream {
 public:
  DeviceStream() = default;
  DeviceStream(const DeviceStream&) = delete;
  DeviceStream& operator=(const DeviceStream&) = delete;
  virtual ~DeviceStream() = default;

  [[nodiscard]] virtual void* handle() const = 0;

  /// `follow` makes this stream's later work wait for the work now queued on `other`. `lead` does the
  /// reverse.
  virtual void follow(void* other) = 0;
  virtual void lead(void* other) = 0;

  /// Queues a call of `work(argument)` on the host. This orders the kernels of a back end that has no
  /// streams.
  virtual void call(void (*work)(void*), void* argument) = 0;

  /// Records an event, so that the batch counts as done once the work now queued on the stream is.
  virtual void mark(DeviceBatch& batch) = 0;
};

/// Moves messages between devices. All ranks must start their batches in the same order. If the transport has
/// a stream, that order includes the batches of other communicators.
class DeviceTransport {
 public:
  DeviceTransport() = default;
  DeviceTransport(const DeviceTransport&) = delete;
  DeviceTransport& operator=(const DeviceTransport&) = delete;
  virtual ~DeviceTransport() = default;

  [[nodiscard]] virtual const char* name() const = 0;

  /// The stream on which messages move, or null. With no stream, the data must be ready when `start` is
  /// called.
  [[nodiscard]] virtual DeviceStream* stream() { return nullptr; }

  /// Starts the batch's sends and receives. It calls `idle` whenever it has to wait.
  virtual void start(DeviceBatch& batch, void (*idle)()) = 0;

  /// Does not wait. It throws if the transport has failed, after which the transport cannot be used.
  [[nodiscard]] virtual bool is_done(DeviceBatch& batch) = 0;

  /// Waits for the transport's own work, and for its peers to close. With `abruptly`, only for its own.
  virtual void close(bool abruptly) = 0;
};

struct DeviceJob {
  MPI_Comm comm;
  int device;      ///< the one that Kokkos uses, or -1 to take one by the rank's place on its node
  double timeout;  ///< seconds, or 0 for the transport's own limit
  bool blocking =
      false;  ///< for the benchmark alone, since such a NCCL communicator cannot be aborted safely
};

/// Collective. Opens a transport. If that fails on any rank, every rank gets null and the reason.
using DeviceOpener = std::unique_ptr<DeviceTransport> (*)(const DeviceJob& job, std::string& why_not);

/// This is defined only in a build that found NCCL.
[[nodiscard]] std::unique_ptr<DeviceTransport> open_nccl(const DeviceJob& job, std::string& why_not);

}  // namespace selvage::detail
