#pragma once

#include <array>
#include <memory>
#include <vector>

#include "comm/context/context.hpp"
#include "exchange/transfer.hpp"
#include "kernels/copy/copy_list.hpp"

namespace selvage::detail {

class Flight;

/// An exchange made ready to run: any number of transfers, with one message per peer. It depends on shapes
/// and strides, but on no address.
class Route {
 public:
  /// One transfer's part of a message.
  struct Segment {
    int transfer;
    const Message* message;
    Index offset;
    Index bytes;
  };

  /// A message holds its segments and then a flight's trailer; or on a direct route, its stamp.
  struct MessageLayout {
    int peer = 0;
    Link* link = nullptr;
    std::vector<Segment> segments = {};
    Index bytes = 0;   ///< of the segments, with their padding
    Index staged = 0;  ///< its place in the staging buffer, if any cells lie on a device

    /// Bit `t % 64` is set if transfer t is packed column-major. Each rank packs in the order that suits its
    /// own memory, and a receiver assumes its own until a message says otherwise.
    std::uint64_t orders = 0;
    std::uint32_t stamp = 0;
  };

  /// The copies on the host, and those on the device.
  using Copies = std::array<CopyList, 2>;

  /// The stamp of a message from a rank that could not use its arguments.
  static constexpr std::uint32_t refusal_stamp = wrong_size_stamp + 1;

  static constexpr Index stamp_bytes = 16;

  /// A stamp that is neither a misfit's nor a refusal's.
  [[nodiscard]] static constexpr std::uint32_t stamp_from(std::uint64_t mixed) {
    constexpr std::uint32_t first = refusal_stamp + 1;
    return first + mixed % ((1U << stamp_bits) - first);
  }

  /// The transfers' slots are below `caller_slots`. `signature` is the same on every rank that means the same
  /// exchange. With an `action` other than `assign` the transfers run backwards. With `may_be_direct`, which
  /// must be the same on every rank, it uses the context's device transport if all cells lie on the device.
  Route(const char* call, std::shared_ptr<Context> context, std::vector<Transfer> transfers, int caller_slots,
        std::uint64_t signature, Action action = Action::assign, bool may_be_direct = true);
  Route(const Route&) = delete;
  Route& operator=(const Route&) = delete;
  ~Route();

  [[nodiscard]] const std::vector<Transfer>& transfers() const { return transfers_; }

  /// What this rank sends in one run.
  [[nodiscard]] const Traffic& traffic() const { return traffic_; }

  /// Counts it as a later round of the exchange before it, and not as one of its own.
  void continue_exchange() { traffic_.exchanges = 0; }

  /// Says that work which is started during a flight may overwrite the cells that it sends.
  void let_sources_change() { sources_change_ = true; }

 private:
  friend class DeviceFlight;
  friend class Flight;

  // The slots after the caller's.
  [[nodiscard]] int constants_slot() const { return caller_slots_; }
  [[nodiscard]] int staging_slot() const { return caller_slots_ + 1; }
  [[nodiscard]] int send_slot(std::size_t index) const { return caller_slots_ + 2 + static_cast<int>(index); }
  [[nodiscard]] int receive_slot(std::size_t index) const { return send_slot(sends_.size() + index); }

  [[nodiscard]] std::vector<MessageLayout> lay_out_messages(bool sending);
  [[nodiscard]] std::uint32_t stamp_of(const MessageLayout& layout, std::uint64_t orders) const;
  [[nodiscard]] CopyBuilder copy_builder(int transfer, std::array<std::vector<Copy>, 2>& copies) const;
  void add_message_copies(bool sending, std::array<std::vector<Copy>, 2>& copies) const;
  void prepare_start();
  void prepare_unpack();

  /// Makes `unpack_` fit a message packed in those orders.
  void adapt(std::size_t index, std::uint64_t orders);

  const char* call_;
  std::shared_ptr<Context> context_;
  std::vector<Transfer> transfers_;
  int caller_slots_;
  std::uint64_t signature_;
  Action action_;
  bool on_device_ = false;
  bool is_direct_ = false;
  bool has_bulk_ = false;  ///< its local copies are whole arrays, and overlap the messages
  bool sources_change_ = false;
  std::vector<Index> constants_;  ///< where each transfer's start, and last where they end
  Index staging_bytes_ = 0;       ///< the constants come first
  Index stamps_ = 0;              ///< where a direct route gathers the stamps that it receives
  std::vector<MessageLayout> sends_;
  std::vector<MessageLayout> receives_;
  Copies pack_;
  Copies local_;
  Copies unpack_;
  Traffic traffic_;
  std::size_t flights_ = 0;  ///< how many it has made
  std::vector<std::unique_ptr<Flight>> idle_;
};

}  // namespace selvage::detail
