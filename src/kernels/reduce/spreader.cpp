#include "kernels/reduce/spreader.hpp"

namespace selvage::detail::reducing {

Spreader::Spreader(const Extents& extents, CellType type, Space space) : on_device_(space == Space::device) {
  const auto size = static_cast<Index>(type.size);
  const Index row = extents.inner * size;
  const Loop loops[] = {
      {extents.outer, extents.along * row, row}, {extents.along, row, 0}, {extents.inner, size, size}};
  copies_ = CopyList("selvage::spread", {make_copy({1, 0}, {0, 0}, loops, type)}, space, {});
  results_.reserve(extents.outer * row);
  if (on_device_) device_slots_.reserve(sizeof(slots_));
}

void Spreader::run(const Queue& queue, std::byte* target) {
  slots_ = {results(), target};
  if (!on_device_) return copies_.run(queue, slots_.data());
  queue.upload(device_slots_.data(), reinterpret_cast<std::byte*>(slots_.data()), sizeof(slots_));
  copies_.run(queue, reinterpret_cast<Slots>(device_slots_.data()));
}

}  // namespace selvage::detail::reducing
