// Runs the eager operations. Each is planned on its first call, and kept with its operand's grid.
#include <algorithm>
#include <selvage/array/movement.hpp>

#include "array/call_text.hpp"
#include "array/recording.hpp"
#include "base/thresholds.hpp"
#include "exchange/collective.hpp"
#include "exchange/device_path.hpp"
#include "geometry/text.hpp"
#include "halo/grid_state.hpp"
#include "halo/walls.hpp"
#include "runtime/execution.hpp"

namespace selvage::detail {

namespace {

/// The plan of one operation. Its stores are the operands, and then the results.
struct EagerPlan {
  std::shared_ptr<const Call> call;
  std::unique_ptr<Execution> execution;
  std::size_t results = 0;
  Bytes* constant = nullptr;  ///< that of the wall which a shift crosses
};

/// The arguments, which are the same on every rank. There is one key, so that building it stops allocating.
std::vector<Index>& key_of(const Movement& movement, const AnyArray& x) {
  static auto* const key = new std::vector<Index>;
  key->assign({static_cast<Index>(movement.kind), static_cast<Index>(x.type().size),
               static_cast<Index>(x.type().kind), movement.axis, movement.amount, movement.left,
               movement.right, static_cast<Index>(movement.code), std::ssize(movement.keep)});
  key->insert(key->end(), movement.keep.begin(), movement.keep.end());
  if (movement.ranges != nullptr) {
    key->push_back(movement.ranges->axes());
    for (const Range& range : *movement.ranges)
      key->insert(key->end(), {range.start, range.end, range.step, range.whole ? 1 : 0});
  }
  if (movement.boundaries != nullptr) {
    movement.boundaries->require_axes(name_of(movement), x.axes());
    key->push_back(code_of(*movement.boundaries, x.axes()));
  }
  if (movement.numbers != nullptr) {
    key->push_back(movement.numbers->axes());
    key->insert(key->end(), movement.numbers->begin(), movement.numbers->end());
  }
  return *key;
}

/// The graph of one operation, on its way to a plan.
class EagerGraph {
 public:
  EagerGraph(const Movement& movement, const AnyArray& x, const AnyArray* part)
      : call_(name_of(movement)), x_(x), arguments_(arguments_text(movement, x)) {
    if (movement.grid != nullptr) require_same_context(call_, x.grid().state(), movement.grid->state());
    graph_.tables->nodes = x.grid().state().context->node_map();
    Recorder recorder(graph_, call_);
    const Id operand = recorder.input(add_store(x.grid()));
    results_ = part != nullptr ? std::vector{recorder.update_slice(
                                     operand, recorder.input(add_store(part->grid())), *movement.ranges)}
                               : record_in(graph_, movement, operand);
    if (movement.keep.empty()) return;
    const std::vector<Id> all = std::exchange(results_, {});
    for (const Index result : movement.keep) {
      if (result < 0 || result >= std::ssize(all))
        fail("{}: there is no result {} among {}", call_, result, all.size());
      results_.push_back(all[result]);
    }
  }

  /// Where new results lie, or null if that is the operand's grid.
  [[nodiscard]] std::shared_ptr<const Decomposition> home() const {
    if (graph_[results_.front()].home == graph_[0].home) return nullptr;
    return std::make_shared<const Decomposition>(graph_.home(results_.front()));
  }

  [[nodiscard]] std::size_t results() const { return results_.size(); }

  void add_result(const Grid& grid) {
    const std::size_t i = graph_.outputs.size();
    if (grid.shape() != graph_.shape(results_[i])) {
      fail("{}: result {} is {}, but the array given for it is {}", call_, i,
           shape_text(graph_.shape(results_[i])), shape_text(grid.shape()));
    }
    if (i == 0 && grid != x_.grid()) arguments_ += ", into " + grid_text(grid.state().decomposition);
    graph_.outputs.push_back({results_[i], add_store(grid)});
  }

  [[nodiscard]] std::shared_ptr<EagerPlan> plan(std::span<const Index> arguments) const {
    std::uint64_t signature = digest(arguments);
    for (const Store& store : graph_.stores) signature = (*graph_.tables)[store.place].digest(signature);
    Rulebook rules({.optimize = false});
    rules.set(Rule::reduce_unused_multi_rotate, true);
    rules.set(Rule::reduce_unused_multi_slice, true);
    auto plan = std::make_shared<EagerPlan>(EagerPlan{
        Call::of(call_, arguments_, signature),
        std::make_unique<Execution>(call_, x_.grid().state().context, draft_blueprint(graph_, rules, {}),
                                    std::vector<std::shared_ptr<const MapKernel>>(), signature),
        results_.size()});
    const Node& node = graph_[results_.front()];
    if (node.op == Op::shift && !graph_.tables->constant(node.sides.front()).empty())
      plan->constant = &graph_.tables->constant(node.sides.front());
    return plan;
  }

 private:
  int add_store(const Grid& grid) {
    require_same_context(call_, x_.grid().state(), grid.state());
    return graph_.add(Store{Store::Role::bound, x_.type(), graph_.tables->place(grid.state().decomposition),
                            std::ssize(graph_.stores)});
  }

  const char* call_;
  const AnyArray& x_;
  std::string arguments_;
  Graph graph_;
  std::vector<Id> results_;
};

void require_distinct(const char* call, const AnyArray& x, ArrayList results) {
  static auto* const seen = new std::vector<const Storage*>;
  seen->clear();
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].is(x)) fail("{}: the array given for result {} is the operand; give another", call, i);
    if (results[i].type() != x.type()) {
      fail("{}: the operand holds {}, but the array given for result {} holds {}", call, to_string(x.type()),
           i, to_string(results[i].type()));
    }
    seen->push_back(&results[i].storage());
  }
  std::sort(seen->begin(), seen->end(), std::less<>());
  if (std::adjacent_find(seen->begin(), seen->end()) != seen->end()) {
    fail("{}: one array was given for two results; an Array is a shared handle, so make each from the grid",
         call);
  }
}

const EagerPlan& plan_of(const GridState::Prepared& prepared) {
  return *static_cast<const EagerPlan*>(prepared.plan.get());
}

/// Binds the arrays, and does all else that can fail on one rank alone.
void bind(const Movement& movement, const EagerPlan& plan, const AnyArray& x, const AnyArray* part,
          ArrayList results) {
  StoreRoom& room = plan.execution->room();
  int store = 0;
  room.bind(store++, x.storage().data);
  if (part != nullptr) room.bind(store++, part->storage().data);
  for (std::size_t i = 0; i < results.size(); ++i) room.bind(store++, results[i].storage().data);
  if (plan.constant != nullptr) {
    const Boundary& boundary = (*movement.boundaries)[checked_axis("shift", movement.axis, x.axes())];
    boundary.wall(movement.amount < 0 ? 0 : 1).value.write("shift", x.type(), plan.constant->data());
  }
}

/// Collective. Runs the plan that `prepare` returns.
template <class Prepare>
void run_eagerly(const Movement& movement, const AnyArray& x, const Prepare& prepare) {
  const char* const call = name_of(movement);
  Context& context = *x.grid().state().context;
  context.require_open(call);
  open_device_path(call, context);
  const EagerPlan* plan = nullptr;
  begin_repeatable_call(context, call, [&](Variables& variables) -> const std::shared_ptr<const Call>& {
    plan = &prepare();
    if (plan->constant != nullptr) variables.add(x.type(), plan->constant->data());
    return plan->call;
  });
  plan->execution->run(0, 1);
}

Grid grid_of_results(const Movement& movement, const AnyArray& x, const GridState::Prepared& prepared) {
  if (movement.grid != nullptr) return *movement.grid;
  return prepared.home ? x.grid().state().derived(*prepared.home) : x.grid();
}

GridState::Prepared prepare_into_new(const Movement& movement, const AnyArray& x, const AnyArray* part) {
  GridState& source = x.grid().state();
  std::vector<Index>& key = key_of(movement, x);
  const std::size_t arguments = key.size();
  if (part != nullptr) key.push_back(part->grid().state().id);
  if (movement.grid != nullptr) key.push_back(movement.grid->state().id);
  if (const GridState::Prepared* known = source.prepared.find(key)) return *known;
  EagerGraph graph(movement, x, part);
  GridState::Prepared prepared{{}, graph.home()};
  const Grid grid = grid_of_results(movement, x, prepared);
  require_memory(name_of(movement), grid, x.type(), static_cast<Index>(graph.results()));
  for (std::size_t i = 0; i < graph.results(); ++i) graph.add_result(grid);
  prepared.plan = graph.plan({key.data(), arguments});
  if (plan_of(prepared).execution->room().bytes() <= thresholds.most_kept_bytes)
    source.prepared.add(key, prepared);
  return prepared;
}

const GridState::Prepared& prepare_into_given(const Movement& movement, const AnyArray& x,
                                              ArrayList results) {
  const char* call = name_of(movement);
  GridState& source = x.grid().state();
  require_distinct(call, x, results);
  std::vector<Index>& key = key_of(movement, x);
  const std::size_t arguments = key.size();
  key.push_back(static_cast<Index>(results.size()));
  for (std::size_t i = 0; i < results.size(); ++i) key.push_back(results[i].grid().state().id);
  if (const GridState::Prepared* known = source.prepared.find(key)) return *known;
  EagerGraph graph(movement, x, nullptr);
  if (results.size() != graph.results())
    fail("{}: it has {} results, but {} arrays were given for them", call, graph.results(), results.size());
  for (std::size_t i = 0; i < results.size(); ++i) graph.add_result(results[i].grid());
  return source.prepared.add(key, {graph.plan({key.data(), arguments}), {}});
}

std::vector<AnyArray> run_into_new(const Movement& movement, const AnyArray& x, const AnyArray* part) {
  GridState::Prepared prepared;
  std::vector<AnyArray> results;
  run_eagerly(movement, x, [&]() -> const EagerPlan& {
    prepared = prepare_into_new(movement, x, part);
    const Grid grid = grid_of_results(movement, x, prepared);
    results.resize(plan_of(prepared).results);
    for (AnyArray& result : results) result = x.like(grid);
    bind(movement, plan_of(prepared), x, part, {results.data(), results.size()});
    return plan_of(prepared);
  });
  return results;
}

}  // namespace

std::vector<AnyArray> run(const Movement& movement, const AnyArray& x) {
  return run_into_new(movement, x, nullptr);
}

void run(const Movement& movement, const AnyArray& x, ArrayList results) {
  if (movement.kind == Movement::Kind::copy && results.size() == 1 && results[0].is(x)) return;
  run_eagerly(movement, x, [&]() -> const EagerPlan& {
    const EagerPlan& plan = plan_of(prepare_into_given(movement, x, results));
    bind(movement, plan, x, nullptr, results);
    return plan;
  });
}

AnyArray run_update_slice(const AnyArray& x, const AnyArray& part, const Ranges& ranges) {
  return run_into_new({.kind = Movement::Kind::update_slice, .ranges = &ranges}, x, &part).front();
}

}  // namespace selvage::detail
