// Programs that are planned for a job which is not running.
#pragma once

#include <numeric>

#include "compiler/graph/recorder.hpp"
#include "compiler/lower/blueprint.hpp"

namespace selvage::test {

using detail::Id;
using detail::Operator;

struct Sketch {
  explicit Sketch(int job_ranks) : ranks(job_ranks) {}

  int ranks;
  detail::Graph graph;
  detail::Recorder record{graph, "sketch"};
  detail::CellType type = detail::cell_type_of<double>();

  [[nodiscard]] detail::Decomposition grid(const Shape& shape, const GridOptions& options = {}) const {
    return detail::Decomposition::choose(ranks, shape, options);
  }

  int array(const detail::Decomposition& place) {
    return graph.add(detail::Store{detail::Store::Role::bound, type, graph.tables->place(place),
                                   std::ssize(graph.stores)});
  }

  Id input(const Shape& shape, const GridOptions& options = {}) {
    return record.input(array(grid(shape, options)));
  }
  Id rotate(Id x, Index axis, Index k) { return record.shift(x, axis, k, Boundary::periodic()); }
  Id add(Id a, Id b) { return record.apply(Operator::add, type, {a, b}); }
  Id three_points(Id x) { return add(add(x, rotate(x, 0, 1)), rotate(x, 0, -1)); }

  void output(Id value) { graph.outputs.push_back({value, array(graph.home(value))}); }
  void carry(Id state, Id next) { graph.outputs.push_back({next, static_cast<int>(graph[state].number)}); }

  [[nodiscard]] detail::Blueprint plan(const CompileOptions& options = {.steps_per_exchange = 1},
                                       detail::Machine machine = {}) const {
    machine.ranks.resize(std::min(ranks, 8));
    std::iota(machine.ranks.begin(), machine.ranks.end(), 0);
    return make_blueprint(graph, detail::Rulebook(options), machine, options.steps_per_exchange);
  }
};

}  // namespace selvage::test
