#include "comm/transport/shared_transport.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <tuple>
#include <utility>

#include "base/thresholds.hpp"
#include "comm/transport/block_pool.hpp"
#include "comm/transport/mpi_check.hpp"

namespace selvage::detail {

namespace {

constexpr int lanes = 7;

// These are the values of HostMessage::lane that are not lanes.
constexpr int undecided = -1;
constexpr int diverted = -2;
constexpr int left_behind = -3;

/// This bounds the memory of a sender whose receiver has stalled.
constexpr std::size_t most_in_background = 16;

/// Whether a message has waited far longer than it takes to read one of its size. The first call starts the
/// clock.
bool is_overdue(HostMessage& message) {
  const double now =
      std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  if (message.held_up_since == 0) message.held_up_since = now;
  return now - message.held_up_since > 0.05 + static_cast<double>(message.bytes) / 1e8;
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

/// This rank's end of the two mailboxes that it shares with one peer.
///
/// Writing to memory that another core has just read doubles the cost. So when messages go both ways, the
/// ranks trade blocks: each keeps the block that it receives, which is in its cache, and sends its next
/// message in it. Otherwise the sender lends a block, and gets it back once the message has been read.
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

  /// The queue of the messages that are expected, but not yet known to be in a lane or diverted.
  HostMessage* first_undecided = nullptr;
  HostMessage* last_undecided = nullptr;

  /// Looks for the message in the lanes. If it is there, this sets its data and stamp and returns true.
  [[nodiscard]] bool find_in_lanes(HostMessage& message) {
    for (int lane = 0; lane < lanes; ++lane) {
      const Mailbox::Notice& notice = in->notices[lane];
      const std::uint64_t ready = notice.ready.load(std::memory_order_acquire);
      if (ready >> stamp_bits != message.number) continue;
      message.lane = lane;
      message.buffer = blocks.visit(notice.block / 2);
      message.data = blocks.data(message.buffer);
      message.stamp =
          blocks.bytes(message.buffer) < message.bytes ? wrong_size_stamp : ready & ((1U << stamp_bits) - 1);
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

  /// Returns a free lane, or `undecided` if the caller should wait, or `diverted`. It never waits for a lane
  /// whose exchange is pending on this rank, which may last long. Of the first few others, it takes the least
  /// recently used, which the receiver will free first.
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
  const int size = comm_size(node);
  const int rank = comm_rank(comm);
  std::vector<int> ranks(size);
  MPI_Allgather(&rank, 1, MPI_INT, ranks.data(), 1, MPI_INT, node);
  auto window = SharedWindow::open(node, sizeof(Mailbox) * size * size, limit, why_not);
  if (!window) return nullptr;
  return std::make_unique<SharedTransport>(std::move(window), std::move(ranks), comm_rank(node), fallback);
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

SharedTransport::Channel& SharedTransport::open_channel(HostMessage& message) {
  const auto other =
      static_cast<std::size_t>(std::lower_bound(ranks_.begin(), ranks_.end(), message.peer) - ranks_.begin());
  message.channel = other;
  std::unique_ptr<Channel>& entry = channels_[other];
  if (!entry) {
    auto* mailboxes = reinterpret_cast<Mailbox*>(window_->directory());
    entry = std::make_unique<Channel>(Channel{mailboxes + me_ * ranks_.size() + other,
                                              mailboxes + other * ranks_.size() + me_, BlockPool(*window_)});
  }
  return *entry;
}

bool SharedTransport::reserve(HostMessage& message) {
  Channel& to = open_channel(message);
  message.lane = to.choose_lane(message.bytes);
  if (message.lane == undecided) {
    if (!is_overdue(message)) return false;
    message.lane = diverted;
  }
  message.held_up_since = 0;
  if (!background_.empty()) std::ignore = is_flushed();
  const bool traded = message.reply_bytes <= 2 * message.bytes && message.bytes <= 2 * message.reply_bytes;
  const int block = message.lane == diverted
                        ? -1
                        : to.blocks.take(std::max(message.bytes, traded ? message.reply_bytes : 0));
  if (block < 0) {
    message.lane = diverted;
    return fallback_.reserve(message);
  }
  to.sending[message.lane] = {message.number, true, traded ? -1 : block};
  message.buffer = block;
  message.data = to.blocks.data(block);
  return true;
}

void SharedTransport::send(HostMessage& message) {
  Channel& to = channel(message);
  if (message.lane == diverted) {
    fallback_.send(message);
    to.out->last_diverted.store(message.number, std::memory_order_release);
    return;
  }
  const bool traded = to.sending[message.lane].lent < 0;
  Mailbox::Notice& notice = to.out->notices[message.lane];
  notice.block = 2 * to.blocks.name(message.buffer) + (traded ? 1 : 0);
  notice.ready.store(message.number << stamp_bits | message.stamp, std::memory_order_release);
  if (traded) to.blocks.leave(message.buffer);
}

bool SharedTransport::sent(HostMessage& message) {
  if (message.lane != diverted || fallback_.sent(message)) return true;
  if (!is_overdue(message) || (!is_flushed() && background_.size() == most_in_background)) return false;
  background_.push_back(message);
  message.lane = left_behind;
  return true;
}

bool SharedTransport::is_flushed() {
  std::erase_if(background_, [&](HostMessage& message) {
    if (!fallback_.sent(message)) return false;
    fallback_.close_send(message);
    return true;
  });
  return background_.empty();
}

void SharedTransport::close_send(HostMessage& message) {
  message.held_up_since = 0;
  if (message.lane == diverted) {
    fallback_.close_send(message);
  } else if (message.lane != left_behind) {
    channel(message).sending[message.lane].open = false;
  }
}

void SharedTransport::expect(HostMessage& message) {
  Channel& from = open_channel(message);
  message.lane = undecided;
  message.next = nullptr;
  (from.first_undecided != nullptr ? from.last_undecided->next : from.first_undecided) = &message;
  from.last_undecided = &message;
}

void SharedTransport::locate_messages(Channel& from) {
  // Messages are sent in order. So one that is in no lane was diverted if it or a later one has been.
  const std::uint64_t last_diverted = from.in->last_diverted.load(std::memory_order_acquire);
  for (; from.first_undecided != nullptr; from.first_undecided = from.first_undecided->next) {
    HostMessage& message = *from.first_undecided;
    if (from.find_in_lanes(message)) continue;
    if (last_diverted < message.number) return;
    message.lane = diverted;
    fallback_.expect(message);
  }
}

bool SharedTransport::arrived(HostMessage& message) {
  if (message.lane == undecided) locate_messages(channel(message));
  return message.lane == diverted ? fallback_.arrived(message) : message.lane != undecided;
}

void SharedTransport::close_receive(HostMessage& message) {
  if (message.lane == diverted) return fallback_.close_receive(message);
  Channel& from = channel(message);
  if (from.in->notices[message.lane].block % 2 == 1) {
    from.blocks.keep(message.buffer);
  } else {
    from.blocks.leave(message.buffer);
  }
  from.in->consumed[message.lane].store(message.number, std::memory_order_release);
}

}  // namespace selvage::detail
