#include "exchange/reducer.hpp"

namespace selvage::detail {

namespace {

reducing::Extents extents_around(const Shape& shape, int axis) {
  reducing::Extents extents;
  for (int a = 0; a < shape.axes(); ++a) {
    (axis < 0 || a == axis ? extents.along : a < axis ? extents.outer : extents.inner) *= shape[a];
  }
  return extents;
}

}  // namespace

Reducer::Reducer(const ReductionSetting& setting, const Reduction& reduction, const Decomposition& source) {
  setting.context->require_open(setting.call);
  const int rank = setting.context->rank();
  const Index count = partial_count(reduction, source, rank);
  if (count == 0) return;
  if (reduction.code == Operator::add && extents_around(source.shape(), reduction.axis).along == 0) {
    zero_bytes_ = reduction.spread ? 0 : count * reduction.type.size;
    return;
  }
  tree_ = {setting, rounds_of(reduction, source, rank), count * reduction.partial_bytes()};
  const Box shard = source.shard(rank);
  local_.emplace(reduction, extents_around(shard.shape(), reduction.axis), setting.space(), tree_.empty());
  has_target_ = reduction.spread ? !shard.empty()
                                 : reduction.axis < 0 || !source.without(reduction.axis).shard(rank).empty();
}

void Reducer::run(const Queue& queue, const std::byte* source, std::byte* target) {
  if (zero_bytes_ > 0) queue.zero(target, zero_bytes_);
  if (tree_.empty()) {
    if (has_target_) local_->reduce(queue, source, target);
    return;
  }
  local_->start(queue, source);
  tree_.run(queue, local_->partials(), [&](const std::byte* others) { local_->merge(queue, others); });
  if (has_target_) local_->finish(queue, target);
}

}  // namespace selvage::detail
