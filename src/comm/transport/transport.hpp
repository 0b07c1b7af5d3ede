#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace selvage::detail {

/// Each message carries a *stamp* of this many bits. It is a digest of the call and of the message's layout,
/// by which a receiver detects a message that was meant for another exchange.
inline constexpr int stamp_bits = 20;

/// The stamp that a message gets on arrival if it is not of the size expected.
inline constexpr std::uint32_t wrong_size_stamp = 0;

/// The highest tag that every MPI has. Messages use those below it, so a probe for it only drives MPI's
/// progress.
inline constexpr int unused_tag = 32767;

/// The alignment of a message's data.
inline constexpr std::size_t cache_line = 64;

/// One send or receive in host memory, with the state of its request.
struct HostMessage {
  int peer = 0;
  std::size_t bytes = 0;
  std::size_t reply_bytes = 0;  ///< for a send, the size of the peer's message in the same exchange
  std::uint64_t number = 0;     ///< counts from 1 the messages that go this way between the two ranks
  std::uint32_t stamp = 0;
  std::byte* data = nullptr;  ///< in the transport's memory

  // Only the transport uses these.
  std::size_t channel = 0;
  int lane = -1;
  int buffer = -1;
  double held_up_since = 0;
  HostMessage* next = nullptr;
  std::vector<MPI_Request> requests;
};

/// Moves bytes between two ranks. No call waits. Any number of messages may be pending, and end in any order.
///
/// The sender calls `reserve`, writes the data, and calls `send`, `sent` and `close_send`. The receiver calls
/// `expect` and `arrived`, reads the data, and calls `close_receive`. Repeat a call until it returns true.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  /// Sets `data` to the place to pack into. It returns false while the peer is too far behind.
  [[nodiscard]] virtual bool reserve(HostMessage& message) = 0;
  virtual void send(HostMessage& message) = 0;

  /// Whether the message needs no more attention from this rank.
  [[nodiscard]] virtual bool sent(HostMessage& message) = 0;
  virtual void close_send(HostMessage& message) = 0;

  /// Posts a receive. A peer's messages must be posted in the order of their numbers, and not move until
  /// closed.
  virtual void expect(HostMessage& message) = 0;

  /// Returns true once the message is here, and then sets `data` and `stamp`.
  [[nodiscard]] virtual bool arrived(HostMessage& message) = 0;
  virtual void close_receive(HostMessage& message) = 0;
};

}  // namespace selvage::detail
