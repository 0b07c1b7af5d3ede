#include "comm/context/context.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <exception>
#include <ostream>

#include "base/abandon.hpp"
#include "comm/context/node_survey.hpp"
#include "comm/transport/mpi_check.hpp"
#include "comm/transport/mpi_transport.hpp"
#include "comm/transport/shared_transport.hpp"

namespace selvage {

namespace detail {

namespace {

/// The open contexts, oldest first. It is never destroyed, since MPI_Finalize may come from a static's
/// destructor.
std::vector<std::shared_ptr<Context>>& open_contexts() {
  static auto* const contexts = new std::vector<std::shared_ptr<Context>>;
  return *contexts;
}

void close_all() {
  Context::leave_all();
  for (const auto& context : open_contexts()) context->close();
  open_contexts().clear();
  Watchdog::wait_until_all_closed();
}

int close_with_communicator(MPI_Comm /*comm*/, int /*key*/, void* context, void* /*extra*/) {
  auto& contexts = open_contexts();
  const auto found =
      std::find_if(contexts.begin(), contexts.end(), [&](const auto& c) { return c.get() == context; });
  if (found != contexts.end()) {
    (*found)->close();
    contexts.erase(found);
  }
  return MPI_SUCCESS;
}

/// The attribute that ties a context to the user's communicator.
int context_key() {
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_with_communicator, &made, nullptr);
    at_mpi_finalize(close_all);
    return made;
  }();
  return key;
}

MPI_Comm split_by_node(MPI_Comm comm, int rank, int ranks_per_node) {
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi("MPI_Comm_split_type",
            MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node));
  if (ranks_per_node == Settings{}.ranks_per_node) return node;
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi("MPI_Comm_split", MPI_Comm_split(node, rank / ranks_per_node, rank, &part));
  MPI_Comm_free(&node);
  return part;
}

}  // namespace

void at_mpi_finalize(void (*action)()) {
  const auto call = [](MPI_Comm /*comm*/, int /*key*/, void* stored, void* /*extra*/) {
    reinterpret_cast<void (*)()>(stored)();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, call, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, reinterpret_cast<void*>(action));
}

void Context::require_usable(const char* call, MPI_Comm user) {
  int flag = 0;
  MPI_Initialized(&flag);
  if (flag == 0) fail("{}: MPI has not been started; make a selvage::Runtime, or call MPI_Init, first", call);
  MPI_Finalized(&flag);
  if (flag != 0) fail("{}: MPI has been finalized", call);
  if (user == MPI_COMM_NULL) fail("{}: the communicator is MPI_COMM_NULL", call);
  MPI_Comm_test_inter(user, &flag);
  if (flag != 0) fail("{}: the communicator is an intercommunicator; merge it first", call);
}

Context* Context::find(MPI_Comm comm) {
  for (const auto& context : open_contexts()) {
    if (comm != MPI_COMM_NULL && (context->user_ == comm || context->comm_ == comm)) return context.get();
  }
  return nullptr;
}

std::shared_ptr<Context> Context::of(const char* call, MPI_Comm user,
                                     const std::optional<Settings>& settings) {
  for (const auto& context : open_contexts()) {
    if (context->user_ == user) return context;
  }
  require_usable(call, user);
  auto context = std::make_shared<Context>(user, settings ? *settings : Settings::from_environment(user));
  MPI_Comm_set_attr(user, context_key(), context.get());
  return open_contexts().emplace_back(context);
}

Context::Context(MPI_Comm user, const Settings& settings)
    : user_(user), rank_(comm_rank(user)), size_(comm_size(user)), settings_(settings) {
  if (settings.transport == Settings::Choice::nccl && settings.open_nccl == nullptr) {
    fail(
        "SELVAGE_TRANSPORT is nccl, but this build has no GPU to use it on: that takes NCCL and a Kokkos for "
        "CUDA; set it to auto, mpi or shared");
  }
  check_mpi("MPI_Comm_dup", MPI_Comm_dup(user, &comm_));
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  mpi_ = std::make_unique<MpiTransport>(comm_, settings.piece_bytes);

  MPI_Comm node = split_by_node(comm_, rank_, settings.ranks_per_node);
  survey(node);
  std::string why_not;
  if (settings.transport != Settings::Choice::mpi && comm_size(node) > 1) {
    shared_ = SharedTransport::open(comm_, node, settings.shared_bytes, *mpi_, why_not);
  }
  MPI_Comm_free(&node);

  if (settings.transport == Settings::Choice::shared) {
    int failed = why_not.empty() ? 0 : 1;
    check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, comm_));
    if (failed != 0) {
      MPI_Comm_free(&comm_);
      fail("SELVAGE_TRANSPORT is shared, but shared memory cannot be had ({}); set it to auto or mpi",
           why_not.empty() ? "on another node" : why_not);
    }
  }
  watchdog_ = Watchdog::open(comm_);
}

Context::~Context() = default;

void Context::survey(MPI_Comm node) {
  const int ranks_here = comm_size(node);
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof(cores), &cores);
  check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof(cores), MPI_BYTE, MPI_BOR, node));
  oversubscribed_ = ranks_here > CPU_COUNT(&cores);

  const MemoryLimits here = memory_limits(node);
  std::array<double, 3> most = {here.node, here.rank, static_cast<double>(ranks_here)};
  check_mpi("MPI_Allreduce",
            MPI_Allreduce(MPI_IN_PLACE, most.data(), most.size(), MPI_DOUBLE, MPI_MAX, comm_));
  memory_ = {most[0], most[1]};
  node_ranks_ = static_cast<int>(most[2]);
  node_map_ = survey_nodes(comm_, node);
}

void Context::close_device() {
  // A rank that is failing must not wait for the others.
  const bool abruptly = std::uncaught_exceptions() > 0 || !watchdog_->fatal_error().empty();
  if (before_close != nullptr && !(abruptly && device.transport)) before_close(*this);
  if (!device.transport) return;
  device.transport->close(abruptly);
  device.queue.reset();
  device.transport.reset();
}

void Context::close_all_devices() {
  for (const auto& context : open_contexts()) {
    const bool may_wait = context->device.is_chosen && std::uncaught_exceptions() == 0;
    if (context->device.transport || may_wait) context->close_device();
  }
}

void Context::leave_all() {
  for (const auto& context : open_contexts()) {
    if (context->before_close != nullptr) context->before_close(*context);
    context->watchdog_->leave("come to its end");
  }
}

void Context::close() {
  // Closing NCCL and printing the report wait for all ranks, so must know first that all will come.
  const bool needs_all_ranks =
      settings_.report || (device.transport && device.transport->stream() != nullptr);
  if (std::uncaught_exceptions() > 0) close_device();
  if (before_close != nullptr) before_close(*this);
  watchdog_->leave("freed the communicator");
  const auto is_flushed = [&] { return !shared_ || shared_->is_flushed(); };
  while (!watchdog_->is_closed() && watchdog_->fatal_error().empty() && std::uncaught_exceptions() == 0 &&
         (needs_all_ranks || !is_flushed())) {
    Watchdog::poll_all();
    sched_yield();
  }
  close_device();

  const bool is_sound = watchdog_->fatal_error().empty() && is_flushed();
  if (settings_.report && watchdog_->has_ended_well()) print_report(*this);
  shared_.reset();
  if (is_sound) {
    mpi_.reset();
    MPI_Comm_free(&comm_);
  } else {
    abandon(mpi_.release());  // MPI may still use the buffers of messages that will never be matched
  }
  comm_ = user_ = MPI_COMM_NULL;
}

void Context::refuse_closed(const char* call) const {
  if (comm_ != MPI_COMM_NULL)
    fail("{}: the communicator cannot be used after this error: {}", call, watchdog_->fatal_error());
  fail("{}: the grid's communicator has been freed, or MPI finalized; keep both until the grid's last use",
       call);
}

bool Context::shares_memory_with(int peer) const { return shared_ && shared_->reaches(peer); }

Link& Context::link(int peer) {
  Link& found = watchdog_->ledger.links[peer];
  if (found.transport == nullptr) {
    found.transport = shares_memory_with(peer) ? static_cast<Transport*>(shared_.get()) : mpi_.get();
  }
  return found;
}

}  // namespace detail

Traffic traffic(MPI_Comm comm) {
  const detail::Context* context = detail::Context::find(comm);
  return context != nullptr ? context->traffic : Traffic{};
}

std::optional<PhaseTimes> phase_times(MPI_Comm comm) {
  const detail::Context* context = detail::Context::find(comm);
  return context != nullptr && context->settings().report ? std::optional(context->times) : std::nullopt;
}

std::ostream& operator<<(std::ostream& out, const Traffic& sent) {
  return out << fmt::format("{} exchanges, {} messages, {} bytes", sent.exchanges, sent.messages, sent.bytes);
}

}  // namespace selvage
