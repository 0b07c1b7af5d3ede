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

}  // namespace selvage::detail
