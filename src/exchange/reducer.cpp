#include "exchange/reducer.hpp"

#include "base/arithmetic.hpp"
#include "exchange/flight.hpp"
#include "geometry/text.hpp"
#include "kernels/reduce/local_reduction.hpp"
#include "kernels/reduce/spreader.hpp"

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

struct Reducer::State {
  struct Round {
    std::shared_ptr<Route> route;
    bool merges;
  };

  void combine_with_peers(const Queue& queue) const {
    for (const auto& [route, merges] : rounds) {
      const Flight::Handle flight = Flight::of(route, queue.instance());
      flight->bind(0, local->partials());
      flight->bind(1, merges ? received.data() : local->partials());
      flight->run();
      if (merges) local->merge(queue, received.data());
    }
  }

  /// A sum of no cells is +0, which is not the identity of floating sums.
  std::size_t zero_bytes = 0;
  bool has_target = false;
  std::optional<reducing::LocalReduction> local;
  std::vector<Round> rounds;
  DeviceBuffer received;
  std::optional<reducing::Spreader> spreader;
};

Reducer::Reducer(const char* call, const std::shared_ptr<Context>& context, const Reduction& reduction,
                 const Decomposition& source, std::uint64_t signature)
    : state_(std::make_unique<State>()) {
  context->require_open(call);
  const int rank = context->rank();
  const Index count = partial_count(reduction, source, rank);
  if (count == 0) return;
  State& state = *state_;
  if (reduction.code == Operator::add && extents_around(source.shape(), reduction.axis).along == 0) {
    state.zero_bytes = reduction.spread ? 0 : count * reduction.type.size;
    return;
  }

  const Space space = context->settings().stage_all ? Space::device : default_space();
  for (const ReductionRound& round : rounds_of(reduction, source, rank)) {
    auto route = std::make_shared<Route>(
        call, context, std::vector{transfer_of_round(round, count, reduction.partial_bytes(), space)}, 2,
        signature);
    if (!state.rounds.empty()) route->continue_exchange();
    Flight::of(route).reset();
    state.rounds.push_back({std::move(route), round.from >= 0 && !round.replaces});
    if (state.rounds.back().merges) state.received.reserve(count * reduction.partial_bytes());
  }

  const Box shard = source.shard(rank);
  const reducing::Extents extents = extents_around(shard.shape(), reduction.axis);
  state.local.emplace(reduction, extents, space, state.rounds.empty());
  if (reduction.spread) {
    state.has_target = !shard.empty();
    if (state.has_target) state.spreader.emplace(extents, reduction.type, space);
  } else {
    state.has_target = reduction.axis < 0 || !source.without(reduction.axis).shard(rank).empty();
  }
}

Reducer::~Reducer() = default;

void Reducer::run(const Queue& queue, const std::byte* source, std::byte* target) {
  State& state = *state_;
  if (state.zero_bytes > 0) queue.zero(target, state.zero_bytes);
  if (!state.local) return;
  std::byte* results = state.spreader ? state.spreader->results() : target;
  if (!state.rounds.empty()) {
    state.local->start(queue, source);
    state.combine_with_peers(queue);
    if (state.has_target) state.local->finish(queue, results);
  } else if (state.has_target) {
    state.local->reduce(queue, source, results);
  }
  if (state.spreader) state.spreader->run(queue, target);
}

}  // namespace selvage::detail
