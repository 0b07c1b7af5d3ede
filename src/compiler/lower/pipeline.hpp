// The form between a graph and a procedure. Its stages are the values that are computed or stored. Movements
// have become the indices of their users, and operators have joined the chains that use them.
#pragma once

#include <map>

#include "compiler/lower/placing.hpp"
#include "compiler/lower/step_parts.hpp"
#include "compiler/procedure/cost_model.hpp"
#include "compiler/procedure/procedure.hpp"

namespace selvage::detail {

enum class StageId : int { none = -1 };
enum class StageValueId : int { none = -1 };

/// What the procedures of one plan share while they are made.
struct LoweringState {
  Graph& graph;  ///< it gains the plan's own stores
  Placing placing;
  ChainLimits chain_limits = {};
  PerNode<Anchor> anchors = {};
  PerNode<unsigned> repeated = {};
  PerNode<bool> invariant = {};
  StepParts parts = {};

  std::map<NodeId, StoreId> leaves = {};    ///< the stores of constants and of `step()`
  std::map<NodeId, StoreId> kept = {};      ///< the stores of hoisted values
  std::map<NodeId, StoreId> per_step = {};  ///< the stores of what a block works out before its sweep
  std::map<NodeId, StoreId> taps = {};      ///< the stores of what its sweep leaves for the work after it
  std::vector<Load> kept_loads = {};        ///< the halos that are fetched once for a run
};

/// What a procedure is for.
enum class Purpose : std::uint8_t {
  whole,  ///< it does everything itself
  step,   ///< it leaves invariant values and halos to `kept` and `kept_loads`
  block,  ///< it also leaves scalars to `per_step`, and fuses stencils of any width
  after   ///< as `step`, but it finds the fields in `taps`, and earlier state in `per_step`
};

/// One stage's use of a value.
struct Use {
  Argument::Kind kind = Argument::Kind::cells;
  StageValueId value = StageValueId::none;
  NodeId operand = NodeId::none;  ///< the node as the program has it, which may be a movement of that value
  Access access = {};
  std::vector<Box> footprint = {};
  Point origin = {};                    ///< the stage's cell that is the first of `access`
  std::optional<Rule> recognizer = {};  ///< the rule that lets it share an exchange with others of that value
  bool is_invariant = false;

  [[nodiscard]] bool travels_alone(const Rules& rules) const {
    return recognizer && !rules.allows(*recognizer);
  }
};

struct Stage {
  /// A view does no work: its result lies in the store of its use, or its uses in that of its result.
  enum class Kind : std::uint8_t { kernel, moves, reduction, total, view };

  Kind kind = Kind::kernel;
  std::vector<Use> uses = {};
  std::vector<StageValueId> results = {};
  Kernel kernel = {};            ///< with no arguments or results yet
  std::vector<Move> moves = {};  ///< one for each use, with no target yet
  Reduction reduction = {};

  /// Several moves have a result each, as in a multi-op, or share one, as in an update.
  [[nodiscard]] StageValueId result_of(std::size_t move) const {
    return results[results.size() > 1 ? move : 0];
  }
};

struct StageValue {
  CellType type = {};
  GridId grid = GridId::none;
  NodeId node = NodeId::none;
  StoreId store = StoreId::none;  ///< where it lies from the start, or the output that it is written to
  StageId stage = StageId::none;  ///< none if it lies in a store from the start

  /// If it gets a store of its own, as for that.
  unsigned repeated = 0;
  Index partial_bytes = 0;
  StageValueId parent = StageValueId::none;
  Selection selection = {};
};

template <class Item>
using PerValue = IdVector<StageValueId, Item>;

struct Pipeline {
  IdVector<StageId, Stage> stages;  ///< each before those that it uses
  PerValue<StageValue> values;      ///< the first are those of the graph's nodes, in their order

  [[nodiscard]] static StageValueId value_of(NodeId node) { return static_cast<StageValueId>(node); }
};

/// The reduction that a partial result is a part of. That of a bundle is a sum of opaque cells.
[[nodiscard]] Reduction reduction_of(const Node& partial);

/// Finds the stages that give the outputs.
[[nodiscard]] Pipeline find_stages(LoweringState& state, Rules& rules, std::span<const Output> outputs,
                                   Purpose purpose);

}  // namespace selvage::detail
