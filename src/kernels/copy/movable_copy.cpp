#include "kernels/copy/movable_copy.hpp"

#include <algorithm>

namespace selvage::detail {

MovableCopy::MovableCopy(const char* label, std::span<const Loop> loops, CellType type, Space space) {
  if (std::ranges::count(loops, 0, &Loop::count) > 0) return;
  list_ = CopyList(label, {make_copy({0, 0}, {1, 0}, loops, type)}, space, {});
  if (space == Space::device) device_slots_.reserve(sizeof(slots_));
}

void MovableCopy::run(const Queue& queue, std::byte* to, const std::byte* from) {
  slots_ = {to, const_cast<std::byte*>(from)};
  if (device_slots_.data() == nullptr) return list_.run(queue, slots_.data());
  queue.upload(device_slots_.data(), reinterpret_cast<std::byte*>(slots_.data()), sizeof(slots_));
  list_.run(queue, reinterpret_cast<Slots>(device_slots_.data()));
}

void MovableCopy::run(const Queue& queue, std::byte* to, Index bytes, const ChosenRow& row) {
  if (row.lo >= row.hi) return queue.zero(to, bytes);
  if (device_slots_.data() == nullptr) {
    const Index index = std::clamp<Index>(*reinterpret_cast<const Index*>(row.index), 0, row.last);
    return index >= row.lo && index < row.hi ? run(queue, to, row.first + (index - row.lo) * row.stride)
                                             : queue.zero(to, bytes);
  }
  point_at_row(queue, reinterpret_cast<std::byte**>(device_slots_.data()), to, row);
  list_.run(queue, reinterpret_cast<Slots>(device_slots_.data()));
  if (row.lo > 0 || row.hi <= row.last) zero_unless_held(queue, to, bytes, row);
}

}  // namespace selvage::detail
