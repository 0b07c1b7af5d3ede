#include <mpi.h>
#include <nccl.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "support/stream_double.hpp"

selvage::test::NcclDouble& selvage::test::nccl_double() {
  static NcclDouble state;
  return state;
}

using selvage::test::nccl_double;

struct ncclComm {
  MPI_Comm mpi = MPI_COMM_NULL;
  int rank = 0;
  ncclResult_t error = ncclSuccess;
  bool is_blocking = false;
  bool is_finalized = false;
  std::shared_ptr<bool> is_aborted = std::make_shared<bool>(false);
  int unfinished_groups = 0;
  cudaStream_t stream = nullptr;  ///< of those groups

  /// What a call that is in progress does, once it has been asked about twice.
  std::function<void()> pending = {};
  int polls = 0;

  ncclResult_t later(std::function<void()> work) {
    if (pending) nccl_double().broken_rules.emplace_back("a call while another was in progress");
    if (is_blocking) {
      work();
      return ncclSuccess;
    }
    pending = std::move(work);
    polls = 0;
    return ncclInProgress;
  }
};

namespace {

constexpr char double_id[] = "the unique id";

struct Operation {
  bool is_send;
  void* data;
  int bytes;
  int peer;
  ncclComm_t comm;
  cudaStream_t stream;
};

/// All of a group's operations go at once, when its stream comes to it, and hold the stream until they are
/// matched.
struct Group {
  std::vector<Operation> operations;
  bool fails = false;
  std::shared_ptr<bool> is_aborted = {};
  std::vector<MPI_Request> requests = {};

  bool advance() {
    if (*is_aborted) return true;
    if (nccl_double().stalls) return false;
    ncclComm& comm = *operations.front().comm;
    if (fails) comm.error = ncclRemoteError;
    if (comm.error != ncclSuccess) return false;
    for (std::size_t i = requests.size(); i < operations.size(); ++i) {
      const Operation& some = operations[i];
      MPI_Request* const request = &requests.emplace_back();
      some.is_send ? MPI_Issend(some.data, some.bytes, MPI_BYTE, some.peer, 0, comm.mpi, request)
                   : MPI_Irecv(some.data, some.bytes, MPI_BYTE, some.peer, 0, comm.mpi, request);
    }
    int done = 0;
    std::vector<MPI_Status> statuses(requests.size());
    const int status =
        MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, statuses.data());
    bool fits = status == MPI_SUCCESS;
    for (std::size_t i = 0; i < operations.size() && done != 0 && fits; ++i) {
      int count = operations[i].bytes;
      if (!operations[i].is_send) MPI_Get_count(&statuses[i], MPI_BYTE, &count);
      fits = count == operations[i].bytes;
    }
    if (!fits) comm.error = ncclInvalidUsage;
    comm.unfinished_groups -= fits && done != 0 ? 1 : 0;
    return fits && done != 0;
  }

  /// A group that was aborted receives no more.
  void cancel() {
    for (MPI_Request& request : requests) {
      if (request == MPI_REQUEST_NULL) continue;
      MPI_Cancel(&request);
      MPI_Request_free(&request);
    }
  }
};

int group_depth = 0;
std::vector<Operation> grouped;

/// The communicators that are to be aborted at the end of the group, and all that are alive.
std::vector<ncclComm_t> doomed;
std::vector<ncclComm_t> alive;

ncclResult_t launch_group() {
  const std::shared_ptr<Group> group(
      new Group{std::exchange(grouped, {}), std::exchange(nccl_double().fails_later, false)}, [](Group* old) {
        old->cancel();
        delete old;
      });
  ncclComm& comm = *group->operations.front().comm;
  cudaStream_t stream = group->operations.front().stream;
  int to_self = 0;
  for (const Operation& some : group->operations)
    to_self += some.peer != comm.rank ? 0 : some.is_send ? 1 : -1;
  if (to_self != 0) return ncclInvalidUsage;
  for (ncclComm_t other : alive) {
    if (other->unfinished_groups > 0 && other->stream != stream)
      nccl_double().broken_rules.emplace_back("groups on two streams, which may run in any order");
  }
  group->is_aborted = comm.is_aborted;
  comm.stream = stream;
  ++comm.unfinished_groups;
  nccl_double().blocking_groups += comm.is_blocking ? 1 : 0;
  const auto enqueue = [=] {
    stream->is_reserved = false;
    stream->add("a group", [=] { return group->advance(); });
  };
  if (++nccl_double().groups % 2 == 1) {
    stream->is_reserved = true;
    return comm.later(enqueue);
  }
  enqueue();
  return ncclSuccess;
}

ncclResult_t add_operation(const Operation& operation) {
  if (operation.comm->pending)
    nccl_double().broken_rules.emplace_back("a transfer while a call was in progress");
  if (group_depth == 0) nccl_double().broken_rules.emplace_back("a transfer outside a group");
  grouped.push_back(operation);
  return group_depth == 0 ? launch_group() : ncclSuccess;
}

ncclResult_t end_communicator(const char* call, ncclComm_t comm) {
  nccl_double().calls.emplace_back(call);
  MPI_Comm_free(&comm->mpi);
  std::erase(alive, comm);
  delete comm;
  return ncclSuccess;
}

/// An abort waits for the device, so would hang behind the work of a communicator that goes on.
void abort_doomed() {
  const bool waits = std::ranges::any_of(doomed, &ncclComm::unfinished_groups);
  for (ncclComm_t comm : std::exchange(doomed, {})) {
    *comm->is_aborted = true;
    if (comm->pending && comm->stream != nullptr) comm->stream->is_reserved = false;
    end_communicator("ncclCommAbort", comm);
  }
  if (waits && std::ranges::any_of(alive, &ncclComm::unfinished_groups))
    nccl_double().broken_rules.emplace_back("an abort while another communicator had work on the device");
}

}  // namespace

const char* ncclGetErrorString(ncclResult_t result) {
  return result == ncclRemoteError ? "remote process exited" : "another error";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* uniqueId) {
  nccl_double().calls.emplace_back("ncclGetUniqueId");
  std::memcpy(uniqueId->internal, double_id, sizeof(double_id));
  return nccl_double().id_fails ? ncclSystemError : ncclSuccess;
}

/// Its communicators are one rank, or the whole world.
ncclResult_t ncclCommInitRankConfig(ncclComm_t* comm, int nranks, ncclUniqueId commId, int rank,
                                    ncclConfig_t* config) {
  nccl_double().calls.emplace_back("ncclCommInitRankConfig");
  if (std::strcmp(commId.internal, double_id) != 0) return ncclInvalidArgument;
  if (config->blocking != 0 && !nccl_double().may_block)
    nccl_double().broken_rules.emplace_back("a blocking communicator cannot be aborted safely");
  *comm = alive.emplace_back(new ncclComm{.rank = rank, .is_blocking = config->blocking != 0});
  return (*comm)->later([made = *comm, nranks] {
    MPI_Comm_dup(nranks == 1 ? MPI_COMM_SELF : MPI_COMM_WORLD, &made->mpi);
    MPI_Comm_set_errhandler(made->mpi, MPI_ERRORS_RETURN);
  });
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* asyncError) {
  if (comm->pending && ++comm->polls == 2) std::exchange(comm->pending, {})();
  *asyncError = comm->pending ? ncclInProgress : comm->error;
  return ncclSuccess;
}

ncclResult_t ncclGroupStart() {
  ++group_depth;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  if (--group_depth > 0) return ncclSuccess;
  abort_doomed();
  return grouped.empty() ? ncclSuccess : launch_group();
}

ncclResult_t ncclSend(const void* sendbuff, size_t count, ncclDataType_t /*datatype*/, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  ++nccl_double().sends;
  return add_operation({true, const_cast<void*>(sendbuff), static_cast<int>(count), peer, comm, stream});
}

ncclResult_t ncclRecv(void* recvbuff, size_t count, ncclDataType_t /*datatype*/, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return add_operation({false, recvbuff, static_cast<int>(count), peer, comm, stream});
}

ncclResult_t ncclCommFinalize(ncclComm_t comm) {
  nccl_double().calls.emplace_back("ncclCommFinalize");
  if (comm->unfinished_groups > 0)
    nccl_double().broken_rules.emplace_back("ncclCommFinalize before the stream was drained");
  return comm->later([comm] { comm->is_finalized = true; });
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  if (!comm->is_finalized)
    nccl_double().broken_rules.emplace_back("ncclCommDestroy before ncclCommFinalize had ended");
  return end_communicator("ncclCommDestroy", comm);
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  doomed.push_back(comm);
  if (group_depth == 0) abort_doomed();
  return ncclSuccess;
}
