#include "runtime/execution.hpp"

namespace selvage::detail {

Execution::Execution(const char* call, const std::shared_ptr<Context>& context, Blueprint blueprint,
                     std::vector<std::shared_ptr<const MapKernel>> functors, std::uint64_t signature)
    : call_(call),
      context_(context),
      blueprint_(std::move(blueprint)),
      functors_(std::move(functors)),
      room_(blueprint_, context->rank()) {
  const Graph& graph = blueprint_.graph;
  Scheduler scheduler(graph, context->rank());
  SweepSite site{graph,
                 blueprint_.machine,
                 context->rank(),
                 blueprint_.machine.is_device ? Space::device : Space::host,
                 room_.scratch_slot(),
                 functors_};
  Index scratch_bytes = 0;
  for (const Procedure* procedure : blueprint_.procedures()) {
    std::vector<BoundRound>& rounds = procedures_[procedure];
    for (const Round& round : *procedure) {
      BoundRound& bound = rounds.emplace_back();
      Shelf scratch;
      // Patches that no sweep of their own round reads are the hoisted halos.
      const PatchRoom patches = round.sweeps.empty() ? PatchRoom{room_.kept(), room_.kept_slot(), true}
                                                     : PatchRoom{scratch, room_.scratch_slot(), false};
      for (const Exchange& exchange : round.exchanges) {
        Courier courier(call, context, ++signature, exchange, scheduler, site, patches);
        if (!courier.is_idle()) bound.couriers.push_back(std::move(courier));
      }
      for (const auto& sweep : round.sweeps) bound.sweepers.emplace_back(site, *sweep, scratch);
      for (const auto& [reduction, source, target] : round.reductions) {
        const Decomposition& place = (*graph.tables)[graph.stores[source].place];
        bound.reducers.push_back(
            {std::make_unique<Reducer>(call, context, reduction, place, ++signature), source, target});
      }
      scratch_bytes = std::max(scratch_bytes, scratch.size());
    }
  }
  room_.allocate(scratch_bytes);
}

void Execution::bind_sweeps() {
  for (auto& [procedure, rounds] : procedures_) {
    for (BoundRound& round : rounds) {
      for (Sweeper& sweeper : round.sweepers) sweeper.bind(room_.slots());
    }
  }
}

void Execution::run(const BoundRound& round) {
  Flight::Handle flight;
  for (const Courier& courier : round.couriers) {
    if (flight) flight->finish();
    flight = courier.start(room_.slots(), queue_.instance());
  }
  if (!round.sweepers.empty()) {
    const Stopwatch computing(context_->settings().report ? &context_->times.local : nullptr);
    for (const Sweeper& sweeper : round.sweepers)
      sweeper.run_early(queue_, flight ? Flight::advance_some : nullptr);
  }
  if (flight) flight->finish();
  if (!round.sweepers.empty()) {
    const Stopwatch computing(context_->settings().report ? &context_->times.local : nullptr);
    for (const Sweeper& sweeper : round.sweepers) sweeper.run_late(queue_);
  }
  for (const auto& [reducer, source, target] : round.reducers)
    reducer->run(queue_, room_.slots()[source], room_.slots()[target]);
}

void Execution::run(Index first_step, Index steps) {
  context_->require_open(call_);
  blueprint_.for_each_part(steps, [&](const Procedure& procedure, Index first, Index stride, Index times) {
    const std::vector<BoundRound>& rounds = procedures_.find(&procedure)->second;
    for (Index i = 0; i < times; ++i) {
      room_.set_step(queue_, first_step + first + i * stride);
      for (const BoundRound& round : rounds) run(round);
    }
  });
}

void Execution::check_guards() {
  for (auto& [procedure, rounds] : procedures_) {
    for (BoundRound& round : rounds) {
      for (Sweeper& sweeper : round.sweepers) sweeper.check_guards();
    }
  }
}

}  // namespace selvage::detail
