#include "transport/shared_transport.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

namespace selvage::detail {

namespace {

constexpr int lanes = 7;

// What Parcel::lane holds in place of a lane.
constexpr int undecided = -1;
constexpr int diverted = -2;

/// Up to this size, messages take turns in two lanes, so that a sender need not wait for the last one to be
/// read. Larger ones share one lane, to save memory.
constexpr std::size_t double_buffer_bytes = std::size_t{16} << 20;

using Flag = std::atomic<std::uint64_t>;

/// The flags for messages that go one way between two ranks. Each cache line has one writer.
struct Mailbox {
  /// The number and the stamp of each lane's message, stored once its data is complete.
  alignas(cache_line) Flag ready[lanes];

  /// The number of the last message that was diverted.
  Flag last_diverted;

  /// Where each lane's block is in the window. It changes only while the lane is free.
  alignas(cache_line) std::uint64_t offset[lanes];
  alignas(cache_line) std::uint64_t capacity[lanes];

  /// The number of the last message that the receiver has finished reading in each lane.
  alignas(cache_line) Flag consumed[lanes];
};

}  // namespace

/// This rank's side of its mailboxes with one peer.
struct SharedTransport::Channel {
  struct Lane {
    Mapping block;
    std::uint64_t number = 0;  ///< of the last message put in it
    bool open = false;         ///< that message's exchange is still pending on this rank
  };

  Mailbox* out = nullptr;
  Mailbox* in = nullptr;
  std::array<Lane, lanes> sending;
  std::array<Mapping, lanes> receiving;

  [[nodiscard]] bool is_free(int lane) const {
    return !sending[lane].open && out->consumed[lane].load(std::memory_order_acquire) == sending[lane].number;
  }
};

std::unique_ptr<SharedTransport> SharedTransport::open(MPI_Comm comm, MPI_Comm node, std::size_t limit,
                                                       Transport& fallback, std::string& why_not) {
  int size = 0;
  int me = 0;
  int rank = 0;
  MPI_Comm_size(node, &size);
  MPI_Comm_rank(node, &me);
  MPI_Comm_rank(comm, &rank);
  std::vector<int> ranks(size);
  MPI_Allgather(&rank, 1, MPI_INT, ranks.data(), 1, MPI_INT, node);
  auto window = SharedWindow::open(node, sizeof(Mailbox) * size * size, limit, why_not);
  if (!window) return nullptr;
  return std::make_unique<SharedTransport>(std::move(window), std::move(ranks), me, fallback);
}

SharedTransport::SharedTransport(std::unique_ptr<SharedWindow> window, std::vector<int> ranks, int me,
                                 Transport& fallback)
    : window_(std::move(window)), ranks_(std::move(ranks)), me_(me), fallback_(fallback), channels_(ranks_.size()) {}

SharedTransport::~SharedTransport() = default;

bool SharedTransport::reaches(int peer) const { return std::binary_search(ranks_.begin(), ranks_.end(), peer); }

SharedTransport::Channel& SharedTransport::channel(int peer) {
  const auto other = static_cast<std::size_t>(std::lower_bound(ranks_.begin(), ranks_.end(), peer) - ranks_.begin());
  std::unique_ptr<Channel>& entry = channels_[other];
  if (!entry) {
    auto* mailboxes = reinterpret_cast<Mailbox*>(window_->directory());
    entry = std::make_unique<Channel>();
    entry->out = mailboxes + me_ * ranks_.size() + other;
    entry->in = mailboxes + other * ranks_.size() + me_;
  }
  return *entry;
}

int SharedTransport::choose_lane(Channel& to, std::size_t bytes) {
  // A lane whose exchange is pending here may stay so for long, and is never waited for. Of the first few
  // others, the one used longest ago is the first to be free.
  int wanted = bytes <= double_buffer_bytes ? 2 : 1;
  int oldest = diverted;
  for (int lane = 0; lane < lanes && wanted > 0; ++lane) {
    if (to.sending[lane].open) continue;
    if (oldest == diverted || to.sending[lane].number < to.sending[oldest].number) oldest = lane;
    --wanted;
  }
  return oldest == diverted || to.is_free(oldest) ? oldest : undecided;
}

bool SharedTransport::fit_lane(Channel& to, int lane, std::size_t bytes) {
  Mapping& block = to.sending[lane].block;
  if (block.data() != nullptr && block.bytes() >= bytes) return true;
  if (!window_->regrow(block, std::max<std::size_t>(bytes, 1))) return false;
  to.out->offset[lane] = block.offset();
  to.out->capacity[lane] = block.bytes();
  return true;
}

bool SharedTransport::reserve(Parcel& parcel) {
  Channel& to = channel(parcel.peer);
  parcel.lane = choose_lane(to, parcel.bytes);
  if (parcel.lane == undecided) return false;
  if (parcel.lane == diverted || !fit_lane(to, parcel.lane, parcel.bytes)) {
    parcel.lane = diverted;
    return fallback_.reserve(parcel);
  }
  Channel::Lane& lane = to.sending[parcel.lane];
  lane.number = parcel.number;
  lane.open = true;
  parcel.data = lane.block.data();
  return true;
}

void SharedTransport::send(Parcel& parcel) {
  Mailbox& out = *channel(parcel.peer).out;
  if (parcel.lane == diverted) {
    fallback_.send(parcel);
    out.last_diverted.store(parcel.number, std::memory_order_release);
  } else {
    out.ready[parcel.lane].store(parcel.number << stamp_bits | parcel.stamp, std::memory_order_release);
  }
}

bool SharedTransport::sent(Parcel& parcel) { return parcel.lane != diverted || fallback_.sent(parcel); }

void SharedTransport::close_send(Parcel& parcel) {
  if (parcel.lane == diverted) {
    fallback_.close_send(parcel);
  } else {
    channel(parcel.peer).sending[parcel.lane].open = false;
  }
}

void SharedTransport::expect(Parcel& parcel) { parcel.lane = undecided; }

bool SharedTransport::arrived(Parcel& parcel) {
  if (parcel.lane == diverted) return fallback_.arrived(parcel);
  Channel& from = channel(parcel.peer);

  // Messages are sent in order. So if this one or a later one was diverted, and no lane has it, it was too.
  const std::uint64_t last_diverted = from.in->last_diverted.load(std::memory_order_acquire);
  for (int lane = 0; lane < lanes; ++lane) {
    const std::uint64_t ready = from.in->ready[lane].load(std::memory_order_acquire);
    if (ready >> stamp_bits != parcel.number) continue;
    Mapping& block = from.receiving[lane];
    if (block.offset() != from.in->offset[lane]) block = window_->map(from.in->offset[lane], from.in->capacity[lane]);
    parcel.lane = lane;
    parcel.data = block.data();
    parcel.stamp = block.bytes() < parcel.bytes ? misfit_stamp : ready & ((1U << stamp_bits) - 1);
    return true;
  }
  if (last_diverted >= parcel.number) {
    parcel.lane = diverted;
    fallback_.expect(parcel);
  }
  return false;
}

void SharedTransport::close_receive(Parcel& parcel) {
  if (parcel.lane == diverted) {
    fallback_.close_receive(parcel);
  } else {
    channel(parcel.peer).in->consumed[parcel.lane].store(parcel.number, std::memory_order_release);
  }
}

}  // namespace selvage::detail
