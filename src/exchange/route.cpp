#include "exchange/route.hpp"

#include <algorithm>
#include <map>

#include "base/arithmetic.hpp"
#include "exchange/device_path.hpp"
#include "exchange/flight.hpp"

namespace selvage::detail {

namespace {

/// Segments are aligned for cells of any type.
constexpr Index segment_alignment = 16;

Route::Copies prepared(const char* label, const std::array<std::vector<Copy>, 2>& copies,
                       CopyList::Freedom freedom) {
  return {CopyList(label, copies[0], Space::host, freedom), CopyList(label, copies[1], Space::device, {})};
}

}  // namespace

Route::Route(const char* call, std::shared_ptr<Context> context, std::vector<Transfer> transfers,
             int caller_slots, std::uint64_t signature, Action action, bool may_be_direct)
    : call_(call),
      context_(std::move(context)),
      transfers_(std::move(transfers)),
      caller_slots_(caller_slots),
      signature_(signature),
      action_(action),
      constants_{0} {
  for (Transfer& transfer : transfers_) {
    transfer.space = kernel_space(*context_, transfer.space);
    on_device_ = on_device_ || transfer.space == Space::device;
    constants_.push_back(round_up(constants_.back() + transfer.constant_bytes(), segment_alignment));
  }
  is_direct_ = may_be_direct && context_->device.transport &&
               std::ranges::all_of(transfers_,
                                   [](const Transfer& transfer) { return transfer.space == Space::device; });
  for (Transfer& transfer : transfers_) {
    // The host does not see a direct message before it is unpacked, so cannot adapt to its order.
    transfer.column_major = transfer.column_major && !is_direct_;
    has_bulk_ = has_bulk_ || transfer.whole;
  }
  staging_bytes_ = constants_.back();
  sends_ = lay_out_messages(true);
  receives_ = lay_out_messages(false);
  is_direct_ = is_direct_ && !(sends_.empty() && receives_.empty());
  stamps_ = staging_bytes_;
  if (is_direct_) staging_bytes_ += (std::ssize(receives_) + std::ssize(sends_)) * stamp_bytes;
  stamping_ = CopyList("selvage::pack", stamp_copies(true), Space::device, {});
  gathering_ = CopyList("selvage::check", stamp_copies(false), Space::device, {});
  prepare_start();
  prepare_unpack();

  traffic_.exchanges = sends_.empty() && receives_.empty() ? 0 : 1;
  traffic_.messages = static_cast<std::int64_t>(sends_.size());
  for (const MessageLayout& layout : sends_) {
    for (const Segment& segment : layout.segments) traffic_.bytes += segment.bytes;
  }
}

Route::~Route() = default;

std::vector<Route::MessageLayout> Route::lay_out_messages(bool sending) {
  std::uint64_t orders = 0;
  std::map<int, MessageLayout> by_peer;
  for (int t = 0; t < static_cast<int>(transfers_.size()); ++t) {
    const Transfer& transfer = transfers_[t];
    if (t < 64 && transfer.column_major) orders |= std::uint64_t{1} << t;
    const Schedule& schedule = *transfer.schedule;
    for (const Message& message :
         sending == (action_ == Action::assign) ? schedule.sends : schedule.receives) {
      const Index bytes = transfer.bytes_of(message);
      if (bytes == 0) continue;
      MessageLayout& layout = by_peer[message.peer];
      layout.segments.push_back({t, &message, layout.bytes, bytes});
      layout.bytes += round_up(bytes, segment_alignment);
    }
  }
  std::vector<MessageLayout> layouts;
  for (auto& [peer, layout] : by_peer) {
    layout.peer = peer;
    layout.link = &context_->link(peer);
    layout.orders = orders;
    layout.staged = staging_bytes_;
    if (on_device_) staging_bytes_ += layout.bytes + stamp_bytes;
    layout.stamp = stamp_of(layout, orders);
    layouts.push_back(std::move(layout));
  }
  return layouts;
}

std::uint32_t Route::stamp_of(const MessageLayout& layout, std::uint64_t orders) const {
  std::uint64_t mixed = digest(Point{orders}, signature_);
  for (const Segment& segment : layout.segments)
    mixed = digest(Point{segment.transfer, segment.bytes}, mixed);
  return stamp_from(mixed);
}

CopyBuilder Route::copy_builder(int transfer, std::array<std::vector<Copy>, 2>& copies) const {
  const Transfer& chosen = transfers_[transfer];
  const bool on_device = chosen.space == Space::device;
  return {chosen,
          action_,
          {on_device ? staging_slot() : constants_slot(), constants_[transfer]},
          copies[on_device ? 1 : 0]};
}

void Route::add_message_copies(bool sending, std::array<std::vector<Copy>, 2>& copies) const {
  const std::vector<MessageLayout>& layouts = sending ? sends_ : receives_;
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    for (const Segment& segment : layouts[i].segments) {
      const Address buffer = transfers_[segment.transfer].space == Space::device
                                 ? Address{staging_slot(), layouts[i].staged + segment.offset}
                                 : Address{sending ? send_slot(i) : receive_slot(i), segment.offset};
      const bool column_major = (layouts[i].orders >> segment.transfer % 64 & 1) != 0;
      if (sending == (action_ == Action::assign)) {
        copy_builder(segment.transfer, copies).source_end(*segment.message, buffer, column_major);
      } else {
        copy_builder(segment.transfer, copies).target_end(*segment.message, buffer, column_major);
      }
    }
  }
}

std::vector<Copy> Route::stamp_copies(bool sending) const {
  std::vector<Copy> copies;
  Address listed{staging_slot(), stamps_ + (sending ? std::ssize(receives_) * stamp_bytes : 0)};
  for (const MessageLayout& layout :
       is_direct_ ? sending ? sends_ : receives_ : std::span<const MessageLayout>()) {
    const Address last{staging_slot(), layout.staged + layout.bytes};
    copies.push_back(make_copy(sending ? last : listed, sending ? listed : last, {}, {stamp_bytes}));
    listed.offset += stamp_bytes;
  }
  return copies;
}

void Route::prepare_start() {
  std::array<std::vector<Copy>, 2> packs = {std::vector<Copy>(), stamp_copies(true)};
  std::array<std::vector<Copy>, 2> locals;
  add_message_copies(true, packs);
  for (int t = 0; t < static_cast<int>(transfers_.size()); ++t) {
    if (product(transfers_[t].extra) > 0) copy_builder(t, locals).local();
  }
  // On a device, a few ghosts are not worth a launch of their own.
  if (!has_bulk_ && action_ == Action::assign) {
    packs[1].insert(packs[1].end(), locals[1].begin(), locals[1].end());
    locals[1].clear();
  }
  pack_ = prepared("selvage::pack", packs, {});
  local_ = prepared("selvage::local", locals,
                    {.stream = true, .bridge = transfers_.size() == 1 && transfers_[0].whole});
}

void Route::prepare_unpack() {
  std::array<std::vector<Copy>, 2> copies;
  add_message_copies(false, copies);
  unpack_ = prepared("selvage::unpack", copies, {.stream = true});
}

void Route::adapt(std::size_t index, std::uint64_t orders) {
  if (orders == receives_[index].orders) return;
  receives_[index].orders = orders;
  receives_[index].stamp = stamp_of(receives_[index], orders);
  prepare_unpack();
}

}  // namespace selvage::detail
