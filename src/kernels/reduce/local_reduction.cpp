#include "kernels/reduce/local_reduction.hpp"

namespace selvage::detail::reducing {

LocalReduction::LocalReduction(const Reduction& reduction, const Extents& extents, Space space, bool is_whole)
    : steps_(space == Space::device ? device_steps() : host_steps()), extents_(extents) {
  const bool is_sum = reduction.code == Operator::add;
  const bool is_complex = reduction.type.kind == CellType::Kind::complex;
  kind_ = {.code = reduction.code,
           .number = *real_number_of(reduction.type),
           .is_boolean = reduction.type.kind == CellType::Kind::boolean,
           .is_complex = is_complex && !is_sum,
           .is_exact = is_sum && reduction.exact && reduction.type.rounds()};
  if (is_complex && is_sum) extents_.inner *= 2;
  shares_ = steps_.shares_for(kind_, extents_);
  if (!is_whole || shares_ > 1) partials_.reserve(shares_ * extents.results() * reduction.partial_bytes());
  if (!reduction.spread || extents.along == 0) return;

  const auto size = static_cast<Index>(reduction.type.size);
  const Index row = extents.inner * size;
  const Loop loops[] = {
      {extents.outer, extents.along * row, row}, {extents.along, row, 0}, {extents.inner, size, size}};
  spreading_ = CopyList("selvage::spread", {make_copy({1, 0}, {0, 0}, loops, reduction.type)}, space, {});
  results_.reserve(extents.outer * row);
  if (space == Space::device) device_slots_.reserve(sizeof(slots_));
}

void LocalReduction::reduce(const Queue& queue, const std::byte* source, std::byte* target) {
  if (shares_ > 1) {
    start(queue, source);
    return finish(queue, target);
  }
  steps_.sweep(queue, {kind_, extents_, 1, source, output_for(target)});
  spread(queue, target);
}

void LocalReduction::start(const Queue& queue, const std::byte* source) const {
  steps_.sweep(queue, {kind_, extents_, shares_, source, {partials()}});
  steps_.fold(queue, kind_, extents_.results(), shares_, partials());
}

void LocalReduction::merge(const Queue& queue, const std::byte* others) const {
  steps_.merge(queue, {kind_, extents_.results(), partials(), others, {partials()}});
}

void LocalReduction::finish(const Queue& queue, std::byte* target) {
  steps_.merge(queue, {kind_, extents_.results(), partials(), nullptr, output_for(target)});
  spread(queue, target);
}

void LocalReduction::spread(const Queue& queue, std::byte* target) {
  slots_ = {results_.data(), target};
  if (device_slots_.data() == nullptr) return spreading_.run(queue, slots_.data());
  queue.upload(device_slots_.data(), reinterpret_cast<std::byte*>(slots_.data()), sizeof(slots_));
  spreading_.run(queue, reinterpret_cast<Slots>(device_slots_.data()));
}

}  // namespace selvage::detail::reducing
