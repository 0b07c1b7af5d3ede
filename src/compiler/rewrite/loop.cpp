#include "compiler/rewrite/loop.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "compiler/graph/printing.hpp"
#include "compiler/graph/recorder.hpp"
#include "compiler/rewrite/simplify.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

Point inverse_of(const Point& permutation) {
  Point inverse = permutation;
  for (int a = 0; a < permutation.axes(); ++a) inverse[permutation[a]] = a;
  return inverse;
}

/// Whether the loop has fewer transposes if the state's last one is done at the start of the next step.
bool gains_by_carrying(const Graph& graph, const ProgramOutput& state) {
  const Node& last = graph[state.value];
  if (state.when != When::each_step || last.op != Op::transpose) return false;
  std::vector<Id> roots;
  for (const ProgramOutput& output : graph.outputs) {
    if (output.when != When::each_step) continue;
    roots.push_back(output.store == state.store ? last.operands.front() : output.value);
  }
  const auto is_state = [&](Id id) { return graph[id].op == Op::input && graph[id].number == state.store; };
  const std::vector<bool> stays = graph.reached_from(roots);
  int saved = stays[state.value] ? 0 : 1;
  bool read_as_it_is = std::ranges::any_of(roots, is_state);
  for (Id id = 0; id < graph.size(); ++id) {
    if (!stays[id] || std::ranges::none_of(graph[id].operands, is_state)) continue;
    if (graph[id].op != Op::transpose) read_as_it_is = true;
    if (graph[id].op == Op::transpose && graph[id].permutation == inverse_of(last.permutation)) ++saved;
  }
  return saved > (read_as_it_is ? 1 : 0);
}

Graph carrying(const Graph& old, std::size_t output) {
  const ProgramOutput state = old.outputs[output];
  const Point permutation = old[state.value].permutation;
  Graph graph{old.tables, {}, old.stores, old.outputs, old.multi_ops};
  Recorder recorder(graph, "compile");
  const Id entry = recorder.transpose(recorder.input(state.store), inverse_of(permutation));
  const int store = graph.add(Store{Store::Role::kept, graph[entry].type, graph[entry].home, -1});
  const Id restored = recorder.transpose(recorder.input(store), permutation);
  std::vector<Id> now(old.size());
  for (Id id = 0; id < old.size(); ++id) {
    Node node = old[id];
    for (Id& operand : node.operands) operand = now[operand];
    now[id] = node.op == Op::input && node.number == state.store ? restored : graph.add(std::move(node));
  }
  for (ProgramOutput& other : graph.outputs) other.value = now[other.value];
  graph.outputs[output].when = When::last_step;
  graph.outputs.push_back({entry, store, When::before});
  graph.outputs.push_back({now[old[state.value].operands.front()], store, When::each_step});
  return graph;
}

}  // namespace

Rule hoisting_rule(const Node& node) {
  if (node.op == Op::shift || node.op == Op::window) return Rule::hoist_rotate;
  return node.op == Op::slice ? Rule::hoist_slice : Rule::hoist_invariant;
}

std::vector<bool> invariant_values(const Graph& graph, const Rulebook& rules) {
  std::vector<bool> written(graph.stores.size());
  for (const ProgramOutput& output : graph.outputs) written[output.store] = true;
  std::vector<bool> invariant(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.operands.empty()) {
      invariant[id] = node.op != Op::step && !(node.op == Op::input && written[node.number]);
    } else {
      invariant[id] = rules.allows(hoisting_rule(node)) &&
                      std::ranges::all_of(node.operands, [&](Id operand) { return invariant[operand]; });
    }
  }
  return invariant;
}

Graph carry_transposes(Graph graph, Rulebook& rules) {
  if (!rules.allows(Rule::carry_transposes) || !rules.allows(Rule::merge_transposes)) return graph;
  // Each of the caller's arrays stops being state at most once.
  for (std::size_t output = 0; output < graph.outputs.size(); ++output) {
    const ProgramOutput state = graph.outputs[output];
    if (graph.stores[state.store].role != Store::Role::bound || !gains_by_carrying(graph, state)) continue;
    rules.fire(Rule::carry_transposes, [&] {
      return fmt::format("{} stays transposed during the loop", store_text(graph, state.store));
    });
    graph = simplify(carrying(graph, output), rules);
    output = static_cast<std::size_t>(-1);
  }
  return graph;
}

Unrolled::Unrolled(Graph& graph, std::vector<bool>& invariant)
    : graph_(graph), invariant_(invariant), states_(1) {
  const std::vector<bool> alive = graph.live(graph.roots(When::each_step));
  for (Id id = 0; id < graph.size(); ++id) {
    if (alive[id] && !invariant[id]) body_.push_back(id);
  }
  for (const ProgramOutput& output : graph.outputs) {
    if (output.when == When::each_step) states_.front().push_back(output);
  }
}

std::vector<ProgramOutput> Unrolled::state_after(Index steps) {
  while (std::ssize(states_) < steps) {
    std::map<Id, Id> now;
    const auto renamed = [&](Id id) { return now.contains(id) ? now[id] : id; };
    for (const Id id : body_) {
      Node node = graph_[id];
      if (node.op == Op::input) {
        const auto state = std::ranges::find(states_.back(), node.number, &ProgramOutput::store);
        if (state != states_.back().end()) now[id] = state->value;
        continue;
      }
      if (node.op == Op::step) node.number += std::ssize(states_);
      for (Id& operand : node.operands) operand = renamed(operand);
      now[id] = graph_.add(std::move(node));
      invariant_.push_back(false);
    }
    std::vector<ProgramOutput> next = states_.front();
    for (ProgramOutput& output : next) output.value = renamed(output.value);
    states_.push_back(std::move(next));
  }
  return states_[steps - 1];
}

}  // namespace selvage::detail
