#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace selvage::detail {

/// A message carries this many bits that say what it is, so that its receiver can tell a wrong one.
inline constexpr int stamp_bits = 20;

/// The stamp that a message gets on arrival if it is not of the size expected.
inline constexpr std::uint32_t wrong_size_stamp = 0;

/// The highest tag that every MPI has. Messages use those below it, so a probe for it only drives MPI's
/// progress.
inline constexpr int unused_tag = 32767;

/// The alignment of a message's data.
inline constexpr std::size_t cache_line = 64;

/// One message, at either end of it.
struct HostMessage {
  int peer = 0;
  std::size_t bytes = 0;
  std::size_t reply_bytes = 0;  ///< for a sender, of the peer's message in the same exchange
  std::uint64_t number = 0;     ///< counts from 1 the messages that go this way between the two ranks
  std::uint32_t stamp = 0;
  std::byte* data = nullptr;  ///< in the transport's memory

  // The transport's own.
  std::size_t channel = 0;
  int lane = -1;
  int buffer = -1;
  double held_up_since = 0;
  HostMessage* next = nullptr;
  std::vector<MPI_Request> requests;
};

/// Moves bytes between two ranks. No call waits. Any number of messages may be in flight, and end in any
/// order.
///
/// The sender calls `reserve`, writes the data, and calls `send`, `sent` and `close_send`. The receiver calls
/// `expect` and `arrived`, reads the data, and calls `close_receive`. A call that returns false is repeated.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  /// Sets `data`. False while the peer is too far behind.
  [[nodiscard]] virtual bool reserve(HostMessage& message) = 0;
  virtual void send(HostMessage& message) = 0;

  /// Whether the message needs no more attention from this rank.
  [[nodiscard]] virtual bool sent(HostMessage& message) = 0;
  virtual void close_send(HostMessage& message) = 0;

  /// The messages of one peer are expected in the order of their numbers, and stay where they are until
  /// closed.
  virtual void expect(HostMessage& message) = 0;

  /// Sets `data` and `stamp`.
  [[nodiscard]] virtual bool arrived(HostMessage& message) = 0;
  virtual void close_receive(HostMessage& message) = 0;
};

}  // namespace selvage::detail
