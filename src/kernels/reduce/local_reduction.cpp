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
}

void LocalReduction::reduce(const Queue& queue, const std::byte* source, std::byte* results) const {
  if (shares_ == 1) return steps_.sweep(queue, {kind_, extents_, 1, source, {results, true}});
  start(queue, source);
  finish(queue, results);
}

void LocalReduction::start(const Queue& queue, const std::byte* source) const {
  steps_.sweep(queue, {kind_, extents_, shares_, source, {partials()}});
  steps_.fold(queue, kind_, extents_.results(), shares_, partials());
}

void LocalReduction::merge(const Queue& queue, const std::byte* others) const {
  steps_.meet(queue, {kind_, extents_.results(), partials(), others, {partials()}});
}

void LocalReduction::finish(const Queue& queue, std::byte* results) const {
  steps_.meet(queue, {kind_, extents_.results(), partials(), nullptr, {results, true}});
}

}  // namespace selvage::detail::reducing
