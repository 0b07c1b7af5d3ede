// The program of `selvage plan`, planned for a job that nobody has launched.
#pragma once

#include <map>
#include <optional>

#include "arguments.hpp"
#include "compiler/lower/planner.hpp"
#include "kernels/interpreter/interpreter.hpp"

namespace selvage::command {

/// A program whose outputs are rotations of one array.
struct Rotations {
  struct Shift {
    Index axis = 0;
    Index amount = 0;
  };

  explicit Rotations(const Arguments& arguments);

  Index ranks;
  Shape shape;
  Shape layout;  ///< as `GridOptions::ranks`
  std::optional<Index> ranks_per_node;
  detail::CellType type;
  std::vector<Shift> shifts;
  std::vector<std::string> disabled;

  /// Whether a message between two ranks takes the network. It does unless they are known to share a node.
  [[nodiscard]] bool crosses_nodes(int from, int to) const {
    return !ranks_per_node || from / *ranks_per_node != to / *ranks_per_node;
  }
};

/// The program as written, with its plan, and with the plan that makes each rotation by itself.
struct PlannedRotations {
  explicit PlannedRotations(const Rotations& rotations);

  [[nodiscard]] const detail::Decomposition& grid() const { return graph.grid(detail::NodeId{0}); }

  std::unique_ptr<detail::Backend> backend = detail::make_interpreter({});
  detail::Graph graph;
  detail::LoweredProgram planned;
  detail::LoweredProgram unplanned;
};

/// At most `count` ranks, in no step with the rows of a layout. The first is 0, which has the largest shard.
[[nodiscard]] std::vector<int> some_ranks(Index ranks, Index count);

/// The bytes for each peer.
using Sends = std::map<int, Index>;

/// What a rank sends in each of the plan's exchanges.
[[nodiscard]] std::vector<Sends> sends_of(const detail::LoweredProgram& plan, int rank);

}  // namespace selvage::command
