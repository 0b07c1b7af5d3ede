#include "exchange/reducer.hpp"

#include "exchange/flight.hpp"

namespace selvage::detail {

namespace {

reducing::Extents extents_around(const Shape& shape, int axis) {
  reducing::Extents extents;
  for (int a = 0; a < shape.axes(); ++a) {
    (axis < 0 || a == axis ? extents.along : a < axis ? extents.outer : extents.inner) *= shape[a];
  }
  return extents;
}

/// Sends the partial results in slot 0, and receives others into slot 1.
Transfer transfer_of_round(const ReductionRound& round, Index count, Index partial_bytes, Space space) {
  const std::vector<Region> all = {Region{Stride{0, 1, count}}};
  auto schedule = std::make_shared<Schedule>();
  if (round.to >= 0) schedule->sends.push_back({round.to, all, {}});
  if (round.from >= 0)
    schedule->receives.push_back({round.from, all, {{.runs = {Run{.count = count}}, .region = 0}}});
  const CellType type{static_cast<std::size_t>(partial_bytes)};
  const Box box{Point{0}, Point{count}};
  return {.schedule = std::move(schedule),
          .type = type,
          .space = space,
          .source = Placement::dense(0, box, type.size),
          .targets = {Placement::dense(1, box, type.size)}};
}

}  // namespace

Reducer::Reducer(const char* call, const std::shared_ptr<Context>& context, const Reduction& reduction,
                 const Decomposition& source, std::uint64_t signature) {
  context->require_open(call);
  const int rank = context->rank();
  const Index count = partial_count(reduction, source, rank);
  if (count == 0) return;
  if (reduction.code == Operator::add && extents_around(source.shape(), reduction.axis).along == 0) {
    zero_bytes_ = reduction.spread ? 0 : count * reduction.type.size;
    return;
  }

  const Space space = context->settings().stage_all ? Space::device : default_space();
  for (const ReductionRound& round : rounds_of(reduction, source, rank)) {
    auto route = std::make_shared<Route>(
        call, context, std::vector{transfer_of_round(round, count, reduction.partial_bytes(), space)}, 2,
        signature);
    if (!rounds_.empty()) route->continue_exchange();
    Flight::of(route).reset();
    rounds_.push_back({std::move(route), round.from >= 0 && !round.replaces});
    if (rounds_.back().merges) received_.reserve(count * reduction.partial_bytes());
  }

  const Box shard = source.shard(rank);
  local_.emplace(reduction, extents_around(shard.shape(), reduction.axis), space, rounds_.empty());
  has_target_ = reduction.spread ? !shard.empty()
                                 : reduction.axis < 0 || !source.without(reduction.axis).shard(rank).empty();
}

void Reducer::run(const Queue& queue, const std::byte* source, std::byte* target) {
  if (zero_bytes_ > 0) queue.zero(target, zero_bytes_);
  if (rounds_.empty()) {
    if (has_target_) local_->reduce(queue, source, target);
    return;
  }
  local_->start(queue, source);
  for (const auto& [route, merges] : rounds_) {
    const Flight::Handle flight = Flight::of(route, queue.instance());
    flight->bind(0, local_->partials());
    flight->bind(1, merges ? received_.data() : local_->partials());
    flight->run();
    if (merges) local_->merge(queue, received_.data());
  }
  if (has_target_) local_->finish(queue, target);
}

}  // namespace selvage::detail
