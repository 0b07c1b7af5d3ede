#include "comm/transport/shared_transport.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <tuple>

#include "base/thresholds.hpp"
#include "comm/transport/block_pool.hpp"

namespace selvage::detail {

namespace {

constexpr int lanes = 7;

// What Parcel::lane holds in place of a lane.
constexpr int undecided = -1;
constexpr int diverted = -2;
constexpr int left_behind = -3;

/// This bounds the memory of a sender whose receiver has stalled.
constexpr std::size_t most_in_background = 16;

/// Whether a parcel has been held up for far longer than it takes to read one of its size.
bool is_overdue(Parcel& parcel) {
  const double now =
      std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  if (parcel.held_up_since == 0) parcel.held_up_since = now;
  return now - parcel.held_up_since > 0.05 + static_cast<double>(parcel.bytes) / 1e8;
}

using Flag = std::atomic<std::uint64_t>;

}  // namespace

/// The flags for messages that go one way between two ranks. Each cache line has one writer.
struct Mailbox {
  /// The number of the last message that was diverted.
  alignas(cache_line) Flag last_diverted;

  struct alignas(16) Notice {
    Flag ready;           ///< the message's number and stamp, stored once all else is written
    std::uint64_t block;  ///< twice its block's name, plus 1 if the receiver is to keep the block
  } notices[lanes];

  /// The number of the last message that the receiver has finished reading in each lane.
  alignas(cache_line) Flag consumed[lanes];
};

/// This rank's side of its mailboxes with one peer.
///
/// Writing to memory that another core has just read costs as much again as the reading did. So when messages
/// go both ways, each rank keeps the block that it receives, which is in its cache, and sends its next
/// message in it. Otherwise a block is lent, and comes back when its message has been read.
struct SharedTransport::Channel {
  struct Lane {
    std::uint64_t number = 0;  ///< of the last message put in it
    bool open = false;         ///< that message's exchange is still pending on this rank
    int lent = -1;             ///< the block that comes back
  };

  Mailbox* out;
  Mailbox* in;
  BlockPool blocks;
  std::array<Lane, lanes> sending = {};

  /// The queue of the parcels that are expected, but not yet known to be in a lane or diverted.
  Parcel* first_undecided = nullptr;
  Parcel* last_undecided = nullptr;

  /// Whether a lane has the parcel's message. If so, the parcel gets it.
  [[nodiscard]] bool find_in_lanes(Parcel& parcel) {
    for (int lane = 0; lane < lanes; ++lane) {
      const Mailbox::Notice& notice = in->notices[lane];
      const std::uint64_t ready = notice.ready.load(std::memory_order_acquire);
      if (ready >> stamp_bits != parcel.number) continue;
      parcel.lane = lane;
      parcel.buffer = blocks.visit(notice.block / 2);
      parcel.data = blocks.data(parcel.buffer);
      parcel.stamp =
          blocks.bytes(parcel.buffer) < parcel.bytes ? misfit_stamp : ready & ((1U << stamp_bits) - 1);
      return true;
    }
    return false;
  }

  /// Whether a lane can take a message. If so, takes back the block that it had lent.
  [[nodiscard]] bool clear(int index) {
    Lane& lane = sending[index];
    if (lane.open || out->consumed[index].load(std::memory_order_acquire) != lane.number) return false;
    if (lane.lent >= 0) blocks.keep(std::exchange(lane.lent, -1));
    return true;
  }

  /// A lane whose exchange is pending here may stay so for long, and is never waited for. Of the first few
  /// others, the one used longest ago is the first to be clear.
  [[nodiscard]] int choose_lane(std::size_t bytes) {
    int wanted = static_cast<Index>(bytes) <= thresholds.double_buffer_bytes ? 2 : 1;
    int oldest = diverted;
    for (int lane = 0; lane < lanes && wanted > 0; ++lane) {
      if (sending[lane].open) continue;
      if (oldest == diverted || sending[lane].number < sending[oldest].number) oldest = lane;
      --wanted;
    }
    return oldest == diverted || clear(oldest) ? oldest : undecided;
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
    : window_(std::move(window)),
      ranks_(std::move(ranks)),
      me_(me),
      fallback_(fallback),
      channels_(ranks_.size()) {}

SharedTransport::~SharedTransport() = default;

bool SharedTransport::reaches(int peer) const {
  return std::binary_search(ranks_.begin(), ranks_.end(), peer);
}

SharedTransport::Channel& SharedTransport::open_channel(Parcel& parcel) {
  const auto other =
      static_cast<std::size_t>(std::lower_bound(ranks_.begin(), ranks_.end(), parcel.peer) - ranks_.begin());
  parcel.channel = other;
  std::unique_ptr<Channel>& entry = channels_[other];
  if (!entry) {
    auto* mailboxes = reinterpret_cast<Mailbox*>(window_->directory());
    entry = std::make_unique<Channel>(Channel{mailboxes + me_ * ranks_.size() + other,
                                              mailboxes + other * ranks_.size() + me_, BlockPool(*window_)});
  }
  return *entry;
}

bool SharedTransport::reserve(Parcel& parcel) {
  Channel& to = open_channel(parcel);
  parcel.lane = to.choose_lane(parcel.bytes);
  if (parcel.lane == undecided) {
    if (!is_overdue(parcel)) return false;
    parcel.lane = diverted;
  }
  parcel.held_up_since = 0;
  if (!background_.empty()) std::ignore = is_flushed();
  const bool traded = parcel.reply_bytes <= 2 * parcel.bytes && parcel.bytes <= 2 * parcel.reply_bytes;
  const int block =
      parcel.lane == diverted ? -1 : to.blocks.take(std::max(parcel.bytes, traded ? parcel.reply_bytes : 0));
  if (block < 0) {
    parcel.lane = diverted;
    return fallback_.reserve(parcel);
  }
  to.sending[parcel.lane] = {parcel.number, true, traded ? -1 : block};
  parcel.buffer = block;
  parcel.data = to.blocks.data(block);
  return true;
}

void SharedTransport::send(Parcel& parcel) {
  Channel& to = channel(parcel);
  if (parcel.lane == diverted) {
    fallback_.send(parcel);
    to.out->last_diverted.store(parcel.number, std::memory_order_release);
    return;
  }
  const bool traded = to.sending[parcel.lane].lent < 0;
  Mailbox::Notice& notice = to.out->notices[parcel.lane];
  notice.block = 2 * to.blocks.name(parcel.buffer) + (traded ? 1 : 0);
  notice.ready.store(parcel.number << stamp_bits | parcel.stamp, std::memory_order_release);
  if (traded) to.blocks.leave(parcel.buffer);
}

bool SharedTransport::sent(Parcel& parcel) {
  if (parcel.lane != diverted || fallback_.sent(parcel)) return true;
  if (!is_overdue(parcel) || (!is_flushed() && background_.size() == most_in_background)) return false;
  background_.push_back(parcel);
  parcel.lane = left_behind;
  return true;
}

bool SharedTransport::is_flushed() {
  std::erase_if(background_, [&](Parcel& parcel) {
    if (!fallback_.sent(parcel)) return false;
    fallback_.close_send(parcel);
    return true;
  });
  return background_.empty();
}

void SharedTransport::close_send(Parcel& parcel) {
  parcel.held_up_since = 0;
  if (parcel.lane == diverted) {
    fallback_.close_send(parcel);
  } else if (parcel.lane != left_behind) {
    channel(parcel).sending[parcel.lane].open = false;
  }
}

void SharedTransport::expect(Parcel& parcel) {
  Channel& from = open_channel(parcel);
  parcel.lane = undecided;
  parcel.next = nullptr;
  (from.first_undecided != nullptr ? from.last_undecided->next : from.first_undecided) = &parcel;
  from.last_undecided = &parcel;
}

void SharedTransport::locate_messages(Channel& from) {
  // Messages are sent in order. So if one or a later one was diverted, and no lane has it, it was too.
  const std::uint64_t last_diverted = from.in->last_diverted.load(std::memory_order_acquire);
  for (; from.first_undecided != nullptr; from.first_undecided = from.first_undecided->next) {
    Parcel& parcel = *from.first_undecided;
    if (from.find_in_lanes(parcel)) continue;
    if (last_diverted < parcel.number) return;
    parcel.lane = diverted;
    fallback_.expect(parcel);
  }
}

bool SharedTransport::arrived(Parcel& parcel) {
  if (parcel.lane == undecided) locate_messages(channel(parcel));
  return parcel.lane == diverted ? fallback_.arrived(parcel) : parcel.lane != undecided;
}

void SharedTransport::close_receive(Parcel& parcel) {
  if (parcel.lane == diverted) return fallback_.close_receive(parcel);
  Channel& from = channel(parcel);
  if (from.in->notices[parcel.lane].block % 2 == 1) {
    from.blocks.keep(parcel.buffer);
  } else {
    from.blocks.leave(parcel.buffer);
  }
  from.in->consumed[parcel.lane].store(parcel.number, std::memory_order_release);
}

}  // namespace selvage::detail
