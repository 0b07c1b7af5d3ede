#pragma once

#include <memory>
#include <optional>
#include <selvage/transport/traffic.hpp>

#include "comm/context/memory_limits.hpp"
#include "comm/context/report.hpp"
#include "comm/context/settings.hpp"
#include "comm/context/watchdog.hpp"
#include "comm/transport/transport.hpp"
#include "geometry/node_map.hpp"

namespace selvage::detail {

class MpiTransport;
class SharedTransport;

/// How cells on a device travel. `open_device_path` fills this in when the first such cells are exchanged.
struct DevicePath {
  bool is_chosen = false;
  const char* name = nullptr;
  std::string why_not_nccl;
  std::string why_not_mpi;
  std::unique_ptr<DeviceTransport> transport;  ///< none if messages are staged through the host
  std::shared_ptr<void> queue;                 ///< for kernels on that transport's stream
};

/// What all grids on one communicator share: a private duplicate of it, the transports and the counters.
///
/// It is closed when the user frees that communicator, or at MPI_Finalize; never by a handle's destructor,
/// since the last handle goes at different times on different ranks.
class Context {
 public:
  /// Returns the context of `user`. Making a new one is collective, and uses `settings` or else the
  /// environment.
  [[nodiscard]] static std::shared_ptr<Context> of(const char* call, MPI_Comm user,
                                                   const std::optional<Settings>& settings = {});

  /// The context that has `comm` as the user's communicator or as its own, if any.
  [[nodiscard]] static Context* find(MPI_Comm comm);

  /// Throws an error in `call` unless `user` can have a context.
  static void require_usable(const char* call, MPI_Comm user);

  Context(MPI_Comm user, const Settings& settings);
  ~Context();

  void require_open(const char* call) const {
    if (comm_ == MPI_COMM_NULL || !watchdog_->fatal_error().empty()) refuse_closed(call);
  }

  /// Completes the pending exchanges, prints the report, and frees all that belongs to MPI.
  void close();

  /// Completes the pending exchanges of every context, and tells each watchdog that this rank is ending.
  static void leave_all();

  /// Completes the pending exchanges of every context that has had cells on a device, and closes its device
  /// transport.
  static void close_all_devices();

  [[nodiscard]] MPI_Comm user() const { return user_; }
  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }

  [[nodiscard]] Watchdog& watchdog() const { return *watchdog_; }

  /// The largest limits of any node and of any rank. They are the same on every rank.
  [[nodiscard]] const MemoryLimits& memory() const { return memory_; }

  [[nodiscard]] int nodes() const { return static_cast<int>(node_map_.count); }
  [[nodiscard]] const NodeMap& node_map() const { return node_map_; }

  /// The most ranks of this communicator on one node. The same on every rank.
  [[nodiscard]] int node_ranks() const { return node_ranks_; }

  /// Whether this node has more ranks than they have cores, so that a waiting rank should give up its own.
  [[nodiscard]] bool oversubscribed() const { return oversubscribed_; }

  /// Whether messages to `peer` go through shared memory.
  [[nodiscard]] bool shares_memory_with(int peer) const;

  /// Returns the link to `peer`, which stays valid while the context is open.
  [[nodiscard]] Link& link(int peer);

  Traffic traffic;
  PhaseTimes times;
  DevicePath device;

  /// Flight sets this to a function that completes the pending exchanges.
  void (*before_close)(Context&) = nullptr;

 private:
  [[noreturn]] void refuse_closed(const char* call) const;
  void close_device();
  void survey(MPI_Comm node);

  MPI_Comm user_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  Settings settings_;
  MemoryLimits memory_;
  NodeMap node_map_;
  int node_ranks_ = 1;
  bool oversubscribed_ = false;
  std::unique_ptr<MpiTransport> mpi_;
  std::unique_ptr<SharedTransport> shared_;
  std::shared_ptr<Watchdog> watchdog_;
};

/// Registers `action` to run at the start of MPI_Finalize. Actions run in reverse order of registration.
void at_mpi_finalize(void (*action)());

}  // namespace selvage::detail
