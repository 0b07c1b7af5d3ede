#include "kernels/reduce/local_reduction.hpp"

namespace selvage::detail::reducing {

LocalReduction::LocalReduction(const Reduction& reduction, const Extents& extents, Space space, bool is_whole)
    : steps_(steps_for(space)), kind_(total_kind(reduction)), extents_(extents) {
  if (reduction.type.kind == CellType::Kind::complex && !kind_.is_complex) extents_.inner *= 2;
  shares_ = steps_.shares_for(kind_, extents_);
  if (!is_whole || shares_ > 1) partials_.reserve(shares_ * extents.results() * reduction.partial_bytes());
  if (!reduction.spread || extents.along == 0) return;

  const auto size = static_cast<Index>(reduction.type.size);
  const Index row = extents.inner * size;
  const Loop loops[] = {
      {extents.outer, extents.along * row, row}, {extents.along, row, 0}, {extents.inner, size, size}};
  spreading_ = {"selvage::spread", loops, reduction.type, space};
  results_.reserve(extents.outer * row);
}

void LocalReduction::reduce(const Queue& queue, const std::byte* source, std::byte* target) {
  if (shares_ > 1) {
    start(queue, source);
    return finish(queue, target);
  }
  steps_.sweep(queue, {kind_, extents_, 1, source, output_for(target)});
  spreading_.run(queue, target, results_.data());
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
  spreading_.run(queue, target, results_.data());
}

}  // namespace selvage::detail::reducing
