#pragma once

#include <mpi.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace selvage::detail {

/// One exchange of messages that lie in device memory, with at most one each way for a peer.
struct DeviceBatch {
  struct Message {
    int peer;
    std::byte* data;
    std::size_t bytes;
    bool has_wrong_size = false;  ///< what was received was of another size; not every transport can tell
  };

  struct Piece {
    MPI_Request request;
    int bytes;
    Message* received;  ///< null for a send
  };

  std::vector<Message> sends;
  std::vector<Message> receives;

  // The transport's own.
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

  /// What is added to this stream from now on waits for what `other` holds now; or the reverse.
  virtual void follow(void* other) = 0;
  virtual void lead(void* other) = 0;

  /// Has the host call `work(argument)` in its turn. Kernels of a back end with no streams are ordered so.
  virtual void call(void (*work)(void*), void* argument) = 0;

  /// The batch is done when all that the stream holds now is.
  virtual void mark(DeviceBatch& batch) = 0;
};

/// Moves messages between devices. All ranks start their batches in the same order; if it has a stream,
/// also in the same order among those of other communicators.
class DeviceTransport {
 public:
  DeviceTransport() = default;
  DeviceTransport(const DeviceTransport&) = delete;
  DeviceTransport& operator=(const DeviceTransport&) = delete;
  virtual ~DeviceTransport() = default;

  [[nodiscard]] virtual const char* name() const = 0;

  /// The stream on which its transfers run, if it has one. If not, the messages must be ready at `start`.
  [[nodiscard]] virtual DeviceStream* stream() { return nullptr; }

  /// Calls `idle` whenever it has to wait.
  virtual void start(DeviceBatch& batch, void (*idle)()) = 0;

  /// Throws if it has failed, and is then of no further use.
  [[nodiscard]] virtual bool is_done(DeviceBatch& batch) = 0;

  /// Waits for nothing but its own work, and for peers that close too. With `abruptly`, not even for those.
  virtual void close(bool abruptly) = 0;
};

struct DeviceJob {
  MPI_Comm comm;
  int device;      ///< the one that Kokkos uses, or -1 to take one by the rank's place on its node
  double timeout;  ///< seconds, or 0 for the transport's own limit
  bool blocking =
      false;  ///< for the benchmark alone, since such a NCCL communicator cannot be aborted safely
};

/// Collective. If it cannot work on some rank, every rank gets null and the reason.
using DeviceOpener = std::unique_ptr<DeviceTransport> (*)(const DeviceJob& job, std::string& why_not);

/// It exists only where NCCL was found.
[[nodiscard]] std::unique_ptr<DeviceTransport> open_nccl(const DeviceJob& job, std::string& why_not);

}  // namespace selvage::detail
