#pragma once

#include <array>
#include <memory>
#include <vector>

#include "comm/context/context.hpp"
#include "exchange/transfer.hpp"
#include "kernels/copy/copy_list.hpp"

namespace selvage::detail {

class Flight;

/// An exchange that is ready to run, like a set of persistent MPI requests. It joins any number of transfers
/// into one message per peer. It depends on shapes and strides, but not on addresses: its copies refer to
/// numbered slots, which each Flight binds to addresses.
class Route {
 public:
  /// One transfer's part of a message.
  struct Segment {
    int transfer;
    const Message* message;
    Index offset;
    Index bytes;
  };

  /// The layout of the message to or from one peer. Its segments come first, and then a flight's trailer. On
  /// a direct route, whose messages go from device to device, the stamp takes the trailer's place.
  struct MessageLayout {
    int peer = 0;
    Link* link = nullptr;
    std::vector<Segment> segments = {};
    Index bytes = 0;   ///< of the segments, with their padding
    Index staged = 0;  ///< its place in the staging buffer, if any cells lie on a device

    /// Bit `t % 64` is set if transfer t is packed column-major. Each rank packs in the order that suits its
    /// own memory. A receiver expects its own order until a message says otherwise.
    std::uint64_t orders = 0;
    std::uint32_t stamp = 0;
  };

  /// The copies on the host, and those on the device.
  using Copies = std::array<CopyList, 2>;

  /// The stamp of a message from a rank that could not use its arguments.
  static constexpr std::uint32_t refusal_stamp = wrong_size_stamp + 1;

  static constexpr Index stamp_bytes = 16;

  /// Turns a digest into a stamp that is neither `wrong_size_stamp` nor `refusal_stamp`.
  [[nodiscard]] static constexpr std::uint32_t stamp_from(std::uint64_t mixed) {
    constexpr std::uint32_t first = refusal_stamp + 1;
    return first + mixed % ((1U << stamp_bits) - first);
  }

  /// The transfers use the slots below `caller_slots`. All ranks must give the same `signature` for the same
  /// exchange, and the same `may_be_direct`, which allows the device transport if all cells lie on the
  /// device. With an `action` other than `assign`, the transfers run backwards, from targets to sources.
  Route(const char* call, std::shared_ptr<Context> context, std::vector<Transfer> transfers, int caller_slots,
        std::uint64_t signature, Action action = Action::assign, bool may_be_direct = true);
  ~Route();

  /// Makes the traffic count this route as a later round of the previous exchange.
  void continue_exchange() { traffic_.exchanges = 0; }

  /// Declares that kernels started during a flight may overwrite the cells that it sends.
  void let_sources_change() { sources_change_ = true; }

  /// Declares that all work on its cells is on the flights' instance, so that they need not wait for the
  /// device.
  void stay_on_instance() { stays_on_instance_ = true; }

 private:
  friend class DeviceFlight;
  friend class Flight;

  // The route's own slots follow the caller's.
  [[nodiscard]] int constants_slot() const { return caller_slots_; }
  [[nodiscard]] int staging_slot() const { return caller_slots_ + 1; }
  [[nodiscard]] int send_slot(std::size_t index) const { return caller_slots_ + 2 + static_cast<int>(index); }
  [[nodiscard]] int receive_slot(std::size_t index) const { return send_slot(sends_.size() + index); }

  [[nodiscard]] std::vector<MessageLayout> lay_out_messages(bool sending);
  [[nodiscard]] std::uint32_t stamp_of(const MessageLayout& layout, std::uint64_t orders) const;
  [[nodiscard]] CopyBuilder copy_builder(int transfer, std::array<std::vector<Copy>, 2>& copies) const;
  void add_message_copies(bool sending, std::array<std::vector<Copy>, 2>& copies) const;
  [[nodiscard]] std::vector<Copy> stamp_copies(bool sending) const;
  void prepare_start();
  void prepare_unpack();

  /// Rebuilds `unpack_` if the message at that index was packed in other orders than expected.
  void adapt(std::size_t index, std::uint64_t orders);

  const char* call_;
  std::shared_ptr<Context> context_;
  std::vector<Transfer> transfers_;
  int caller_slots_;
  std::uint64_t signature_;
  Action action_;
  bool on_device_ = false;
  bool is_direct_ = false;
  bool has_bulk_ = false;  ///< its local copies are whole arrays, and run while messages travel
  bool sources_change_ = false;
  bool stays_on_instance_ = false;
  std::vector<Index> constants_;  ///< the offset of each transfer's constants, and then their end
  Index staging_bytes_ = 0;       ///< the constants come first
  Index stamps_ = 0;  ///< where a direct route has the stamps of its receives, and then of its sends
  std::vector<MessageLayout> sends_;
  std::vector<MessageLayout> receives_;
  Copies pack_;
  Copies local_;
  Copies unpack_;
  CopyList stamping_;        ///< puts the stamps in the messages of a refusal; otherwise `pack_` does
  CopyList gathering_;       ///< takes them from the messages that have arrived
  Traffic traffic_;          ///< what this rank sends in one run
  std::size_t flights_ = 0;  ///< the number of flights made so far
  std::vector<std::unique_ptr<Flight>> idle_;
};

}  // namespace selvage::detail
