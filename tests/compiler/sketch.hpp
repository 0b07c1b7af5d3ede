// Programs that are planned for a job which is not running.
#pragma once

#include <numeric>

#include "compiler/graph/recorder.hpp"
#include "compiler/graph/verifier.hpp"
#include "compiler/lower/planner.hpp"
#include "kernels/interpreter/interpreter.hpp"

namespace selvage::test {

using detail::NodeId;
using detail::Operator;

struct Sketch {
  explicit Sketch(int job_ranks) : ranks(job_ranks) { detail::verifies_passes = true; }

  int ranks;
  detail::Graph graph;
  detail::Recorder record{graph, "sketch"};
  detail::CellType type = detail::cell_type_of<double>();

  [[nodiscard]] detail::Decomposition grid(const Shape& shape, const GridOptions& options = {}) const {
    return detail::Decomposition::choose(ranks, shape, options);
  }

  detail::StoreId array(const detail::Decomposition& grid) { return graph.borrow(type, grid); }

  NodeId input(const Shape& shape, const GridOptions& options = {}) {
    return record.input(array(grid(shape, options)));
  }
  NodeId rotate(NodeId x, Index axis, Index k) { return record.shift(x, axis, k, Boundary::periodic()); }
  NodeId add(NodeId a, NodeId b) { return record.apply(Operator::add, {a, b}); }
  NodeId three_points(NodeId x) { return add(add(x, rotate(x, 0, 1)), rotate(x, 0, -1)); }

  void output(NodeId value) { graph.outputs.push_back({value, array(graph.grid(value))}); }
  void carry(NodeId state, NodeId next) { graph.outputs.push_back({next, graph[state].store()}); }

  [[nodiscard]] detail::LoweredProgram plan(const CompileOptions& options = {.steps_per_exchange = 1},
                                            const detail::Machine& machine = {}) const {
    detail::Job job{std::vector<int>(std::min(ranks, 8))};
    std::iota(job.ranks.begin(), job.ranks.end(), 0);
    return plan_program(graph, detail::Rules(options), job, *make_interpreter(machine),
                        options.steps_per_exchange);
  }
};

}  // namespace selvage::test
