// The communicator is a non-blocking one, since only such a one can be aborted at any point.
#include <nccl.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <utility>

#include "comm/transport/mpi_check.hpp"
#include "comm/transport/nccl/cuda_stream.hpp"
#include "comm/transport/transport.hpp"

namespace selvage::detail {

namespace {

using NcclClock = std::chrono::steady_clock;

/// After an error on one rank, NCCL's operations on the others may never end.
constexpr double default_timeout = 1800;

class NcclTransport final : public DeviceTransport {
 public:
  explicit NcclTransport(const DeviceJob& job)
      : mpi_(job.comm), timeout_(job.timeout > 0 ? job.timeout : default_timeout) {
    all().push_back(this);
  }

  ~NcclTransport() override {
    abort();
    std::erase(all(), this);
  }

  void join(const ncclUniqueId& id, int ranks, int rank, bool blocking) {
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = blocking ? 1 : 0;
    settle("ncclCommInitRankConfig", ncclCommInitRankConfig(&comm_, ranks, id, rank, &config), nullptr);
  }

  [[nodiscard]] const char* name() const override { return "NCCL"; }
  [[nodiscard]] DeviceStream* stream() override { return stream_.get(); }

  void start(DeviceBatch& batch, void (*idle)()) override {
    require_alive();
    batch.started = NcclClock::now();
    ++unfinished_;
    ncclResult_t status = ncclGroupStart();
    if (status != ncclSuccess) give_up("ncclGroupStart", status);
    // A group that has been started is ended, whatever goes wrong in it.
    const auto note = [&](ncclResult_t result) {
      if (status == ncclSuccess && result != ncclInProgress) status = result;
    };
    for (const DeviceBatch::Message& message : batch.receives)
      note(ncclRecv(message.data, message.bytes, ncclInt8, message.peer, comm_, stream_->get()));
    for (const DeviceBatch::Message& message : batch.sends)
      note(ncclSend(message.data, message.bytes, ncclInt8, message.peer, comm_, stream_->get()));
    const ncclResult_t ended = ncclGroupEnd();
    settle("a group of sends and receives", status != ncclSuccess ? status : ended, idle);
  }

  bool is_done(DeviceBatch& batch) override {
    require_alive();
    if (stream_->has_passed(batch)) {
      --unfinished_;
      return true;
    }
    static_cast<void>(is_settled("an exchange"));
    if (is_late(batch.started)) {
      std::string peers;
      for (const DeviceBatch::Message& message : batch.receives) peers += fmt::format(" {}", message.peer);
      give_up(fmt::format("an exchange has not ended after {} s; it expects messages from the ranks{}",
                          timeout_, peers.empty() ? " (none)" : peers));
    }
    return false;
  }

  void close(bool abruptly) override {
    if (abruptly || comm_ == nullptr || unfinished_ > 0) return abort();
    try {
      wait("an exchange", [&] { return is_settled("an exchange"); }, nullptr);
      settle("ncclCommFinalize", ncclCommFinalize(comm_), nullptr);
      ncclCommDestroy(std::exchange(comm_, nullptr));
    } catch (const Error& error) {
      // Every exchange has ended, so nothing is lost.
      fmt::print(stderr, "selvage: while closing: {}\n", error.what());
      abort();
    }
  }

 private:
  /// Never destroyed, since MPI_Finalize may come from a static's destructor.
  static std::vector<NcclTransport*>& all() {
    static auto* const transports = new std::vector<NcclTransport*>;
    return *transports;
  }

  /// Aborts the communicator. Its unfinished work may be queued behind that of others, which may never end
  /// either, so those are aborted too. The aborts form one group, since each waits for the device.
  void abort() {
    if (comm_ == nullptr) return;
    ncclGroupStart();
    for (NcclTransport* other : all()) {
      if (other == this || other->comm_ == nullptr || other->unfinished_ == 0 || unfinished_ == 0) continue;
      other->failure_ = fmt::format(
          "NCCL was aborted, because it shares its stream with another communicator: {}", failure_);
      ncclCommAbort(std::exchange(other->comm_, nullptr));
    }
    ncclCommAbort(std::exchange(comm_, nullptr));
    ncclGroupEnd();
    // The stream may live on, but the kernels that unpack must not outlast the caller's views.
    for (const NcclClock::time_point start = NcclClock::now();
         unfinished_ > 0 && stream_->is_busy() && !is_late(start);)
      sched_yield();
  }

  void require_alive() const {
    if (comm_ == nullptr) throw Error(failure_);
  }

  [[noreturn]] void give_up(const std::string& why) {
    failure_ = fmt::format("NCCL was aborted, because {}", why);
    abort();
    throw Error(failure_);
  }

  [[noreturn]] void give_up(const char* what, ncclResult_t status) {
    give_up(fmt::format("{} failed: {}; NCCL_DEBUG=WARN shows more", what, ncclGetErrorString(status)));
  }

  [[nodiscard]] bool is_late(NcclClock::time_point start) const {
    return std::chrono::duration<double>(NcclClock::now() - start).count() > timeout_;
  }

  /// Whether no call is still in progress. Gives up after an asynchronous error.
  [[nodiscard]] bool is_settled(const char* what) {
    require_alive();
    ncclResult_t state = ncclSuccess;
    const ncclResult_t asked = ncclCommGetAsyncError(comm_, &state);
    if (asked != ncclSuccess) state = asked;
    if (state != ncclSuccess && state != ncclInProgress) give_up(what, state);
    return state == ncclSuccess;
  }

  template <class Condition>
  void wait(const char* what, const Condition& condition, void (*idle)()) {
    for (const NcclClock::time_point start = NcclClock::now(); !condition(); sched_yield()) {
      if (is_late(start))
        give_up(fmt::format("{} has not ended after {} s; a peer may have stopped", what, timeout_));
      // A peer may be held up by a message that moves only inside MPI calls.
      int flag = 0;
      MPI_Iprobe(MPI_ANY_SOURCE, unused_tag, mpi_, &flag, MPI_STATUS_IGNORE);
      if (idle != nullptr) idle();
    }
  }

  /// Waits for a NCCL call that returned ncclInProgress. Until then, the communicator and stream are off
  /// limits.
  void settle(const char* what, ncclResult_t status, void (*idle)()) {
    if (status == ncclInProgress) return wait(what, [&] { return is_settled(what); }, idle);
    if (status != ncclSuccess) give_up(what, status);
  }

  MPI_Comm mpi_;
  double timeout_;
  std::shared_ptr<CudaStream> stream_ = CudaStream::of_process();
  int unfinished_ = 0;  ///< batches
  ncclComm_t comm_ = nullptr;
  std::string failure_ = "NCCL has been closed";
};

/// Collective. Runs `work`. True if it throws on no rank; otherwise every rank gets the lowest one's reason.
template <class Work>
bool succeeds_everywhere(MPI_Comm comm, std::string& why_not, const Work& work) {
  const int rank = comm_rank(comm);
  const int nobody = comm_size(comm);
  int first = nobody;
  std::array<char, 512> text = {};
  try {
    work();
  } catch (const Error& error) {
    first = rank;
    fmt::format_to_n(text.data(), text.size() - 1, "on rank {}, {}", rank, error.what());
  }
  check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm));
  if (first == nobody) return true;
  check_mpi("MPI_Bcast", MPI_Bcast(text.data(), text.size(), MPI_CHAR, first, comm));
  why_not = text.data();
  return false;
}

/// Collective. Makes the rank's device the current one, if no other rank of its node has it.
bool take_own_device(const DeviceJob& job, int rank, std::string& why_not) {
  struct RankDevice {
    std::array<char, 32> bus;
    int rank;
  };
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi("MPI_Comm_split_type",
            MPI_Comm_split_type(job.comm, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node));
  const int place = comm_rank(node);
  RankDevice mine = {{}, rank};
  const bool has_device = succeeds_everywhere(job.comm, why_not, [&] {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess || count == 0)
      fail("there is no GPU ({})", cudaGetErrorString(status != cudaSuccess ? status : cudaErrorNoDevice));
    const int device = job.device >= 0 ? job.device : place % count;
    check_cuda("cudaSetDevice", cudaSetDevice(device));
    check_cuda("cudaDeviceGetPCIBusId",
               cudaDeviceGetPCIBusId(mine.bus.data(), static_cast<int>(mine.bus.size()) - 1, device));
  });
  std::vector<RankDevice> devices(comm_size(node));
  check_mpi("MPI_Allgather", MPI_Allgather(&mine, sizeof(RankDevice), MPI_BYTE, devices.data(),
                                           sizeof(RankDevice), MPI_BYTE, node));
  MPI_Comm_free(&node);
  return has_device && succeeds_everywhere(job.comm, why_not, [&] {
           const int first = std::ranges::find(devices, mine.bus, &RankDevice::bus)->rank;
           if (first != rank)
             fail("the GPU {} is also that of rank {}, but NCCL needs one for each rank", mine.bus.data(),
                  first);
         });
}

}  // namespace

std::unique_ptr<DeviceTransport> open_nccl(const DeviceJob& job, std::string& why_not) {
  const int rank = comm_rank(job.comm);
  const int ranks = comm_size(job.comm);
  if (!take_own_device(job, rank, why_not)) return nullptr;
  std::unique_ptr<NcclTransport> transport;
  ncclUniqueId id = {};
  const auto prepare = [&] {
    transport = std::make_unique<NcclTransport>(job);
    const ncclResult_t status = rank == 0 ? ncclGetUniqueId(&id) : ncclSuccess;
    if (status != ncclSuccess) fail("ncclGetUniqueId failed: {}", ncclGetErrorString(status));
  };
  if (!succeeds_everywhere(job.comm, why_not, prepare)) return nullptr;
  check_mpi("MPI_Bcast", MPI_Bcast(&id, sizeof(id), MPI_BYTE, 0, job.comm));
  if (!succeeds_everywhere(job.comm, why_not, [&] { transport->join(id, ranks, rank, job.blocking); }))
    return nullptr;
  return transport;
}

}  // namespace selvage::detail
