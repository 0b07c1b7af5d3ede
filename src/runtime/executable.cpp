#include "runtime/executable.hpp"

#include <algorithm>

#include "base/thresholds.hpp"

namespace selvage::detail {

Executable::Executable(const ExchangeSetting& setting, LoweredProgram program,
                       std::unique_ptr<Backend> backend, const StoreStrides& strides, std::uint64_t signature)
    : call_(setting.call),
      context_(setting.context),
      program_(std::move(program)),
      backend_(std::move(backend)),
      buffers_(program_, context_->rank(), strides),
      twins_(program_.graph, buffers_) {
  Scheduler scheduler(program_.graph, context_->rank());
  SweepSite site{program_.graph,          context_->rank(),      buffers_.layouts(),
                 buffers_.scratch_slot(), buffers_.step_bytes(), buffers_.twin_slots()};
  Index scratch_bytes = 0;
  for (const Procedure* procedure : program_.procedures()) {
    std::vector<BoundRound>& rounds = procedures_[procedure];
    for (const Round& round : *procedure) {
      BoundRound& bound = rounds.emplace_back();
      Arena scratch;
      // Patches that no sweep of their own round reads are the hoisted halos.
      const PatchMemory patches = round.sweeps.empty()
                                      ? PatchMemory{buffers_.kept(), buffers_.kept_slot(), true}
                                      : PatchMemory{scratch, buffers_.scratch_slot(), false};
      for (const Exchange& exchange : round.exchanges) {
        if (bound.exchanges.emplace_back(setting, ++signature, exchange, scheduler, site, patches).is_idle())
          bound.exchanges.pop_back();
      }
      for (const auto& sweep : round.sweeps) {
        bound.sweeps.push_back(sweeps_.emplace_back(backend_->bind(site, *sweep, scratch)).get());
        twins_.add(*sweep, *sweeps_.back());
      }
      for (const StoredReduction& stored : round.reductions) {
        const ReductionSetting reducing{call_, context_, ++signature};
        if (stored.index != StoreId::none) {
          bound.readers.push_back(std::make_unique<RowReader>(reducing, program_.graph, stored, buffers_));
        } else {
          bound.reductions.push_back(
              {std::make_unique<Reducer>(reducing, stored.reduction, program_.graph.grid(stored.source)),
               stored.source, stored.target});
        }
      }
      if (!round.totals.empty())
        bound.totals =
            std::make_unique<BoundTotals>(ReductionSetting{call_, context_, ++signature}, round.totals);
      scratch_bytes = std::max(scratch_bytes, scratch.size());
    }
  }
  for (const Record& record : program_.graph.records) records_.emplace_back(program_.graph, record, buffers_);
  twins_.assign();
  buffers_.allocate(scratch_bytes);
}

void Executable::attach() {
  if (is_attached_) return;
  for (const auto& sweep : sweeps_) sweep->attach(buffers_.slots());
  replays_.clear();
  is_attached_ = true;
}

void Executable::run(const std::vector<BoundRound>& rounds) {
  const Slots slots = buffers_.slots();
  for (const BoundRound& round : rounds) {
    double* const timer =
        context_->settings().report && !round.sweeps.empty() ? &context_->times.local : nullptr;
    Flight::Handle flight;
    for (const BoundExchange& exchange : round.exchanges) {
      if (flight) flight->finish();
      flight = exchange.start(slots, queue_.instance());
    }
    for (const Stopwatch computing(timer); const BoundSweep* sweep : round.sweeps)
      sweep->run_interior(queue_, flight ? Flight::advance_some : nullptr);
    if (flight) flight->finish();
    for (const Stopwatch computing(timer); const BoundSweep* sweep : round.sweeps) sweep->run_rim(queue_);
    for (const BoundSweep* sweep : round.sweeps) twins_.take_over(queue_, *sweep);
    for (const auto& [reducer, source, target] : round.reductions)
      reducer->run(queue_, slots[index_of(source)], slots[index_of(target)]);
    for (const auto& reader : round.readers) reader->run(queue_);
    if (round.totals) round.totals->run(queue_, slots);
  }
}

void Executable::run_block(const std::vector<BoundRound>& rounds, Index first_step, Index steps) {
  const std::vector<BoundRound>& before = procedures_.at(&program_.blocks.before);
  const std::vector<BoundRound>& after = procedures_.at(&program_.blocks.after);
  for (Index s = 0; s < steps && !before.empty(); ++s) {
    buffers_.set_step(queue_, first_step + s);
    run(before);
    buffers_.save_frame(queue_, s);
  }
  run(rounds);
  for (Index s = 0; s < steps && (!after.empty() || !records_.empty()); ++s) {
    buffers_.set_step(queue_, first_step + s);
    buffers_.restore_frame(queue_, s);
    run(after);
    for (const RowWriter& record : records_) record.run(queue_, first_step + s);
  }
}

Index Executable::replay(const std::vector<BoundRound>& rounds, Index times) {
  // An even number leaves each store and its twin as it found them.
  const Index blocks = 2 * thresholds.replayed_pairs;
  const auto is_small = [&](const BoundSweep* sweep) {
    return sweep->is_bound_by_launches() && twins_.only_alternates(*sweep);
  };
  const auto has_just_launches = [&](const BoundRound& round) {
    return round.exchanges.empty() && round.reductions.empty() && round.readers.empty() && !round.totals &&
           !round.sweeps.empty() && std::ranges::all_of(round.sweeps, is_small);
  };
  if (times < blocks || rounds.empty() || buffers_.counts_steps() || !records_.empty() ||
      !program_.blocks.before.empty() || !program_.blocks.after.empty() ||
      !std::ranges::all_of(rounds, has_just_launches))
    return 0;
  Backend::Replay& recorded = replays_[&rounds][buffers_.all_slots()];
  if (!recorded) {
    recorded = backend_->record([&] {
      for (Index i = 0; i < blocks; ++i) run(rounds);
    });
  }
  for (Index i = 0; i < times / blocks; ++i) recorded(queue_);
  return times / blocks * blocks;
}

void Executable::run_part(const std::vector<BoundRound>& rounds, Index first_step, Index steps, Index times) {
  for (Index i = replay(rounds, times); i < times; ++i) {
    const Index step = first_step + i * steps;
    if (steps > 1) {
      run_block(rounds, step, steps);
      continue;
    }
    buffers_.set_step(queue_, step);
    run(rounds);
    for (const RowWriter& record : steps == 1 ? records_ : std::span<const RowWriter>())
      record.run(queue_, step);
  }
}

void Executable::run(Index first_step, Index steps, Start start) {
  context_->require_open(call_);
  attach();
  try {
    program_.for_each_part(steps, start,
                           [&](const Procedure& procedure, Index first, Index size, Index times) {
                             run_part(procedures_.at(&procedure), first_step + first, size, times);
                           });
  } catch (...) {
    twins_.bring_home(queue_);
    throw;
  }
  twins_.bring_home(queue_);
}

void Executable::check_guards() {
  for (const auto& sweep : sweeps_) sweep->check_guards();
}

}  // namespace selvage::detail
