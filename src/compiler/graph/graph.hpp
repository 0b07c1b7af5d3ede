// A program: a flat list of immutable values, in which every operand comes before its users.
#pragma once

#include <memory>
#include <selvage/planner/operator.hpp>
#include <span>
#include <vector>

#include "compiler/graph/tables.hpp"

namespace selvage::detail {

/// A node's position in its graph.
using Id = int;

/// Each is followed by the members of Node that it uses, beside its operands.
enum class Op : std::uint8_t {
  input,      ///< `number` of the store
  step,       ///< `number` to add to the count of steps
  fill,       ///< `cells`: one
  empty,      ///<
  constant,   ///< `cells`: all, row-major
  shift,      ///< `axis`, `number` of cells, `sides`: the one crossed
  slice,      ///< `slices`
  transpose,  ///< `permutation`
  reshape,    ///<
  broadcast,  ///<
  update,     ///< `slices`
  reduce,     ///< `code`, `axis` or -1 for all, `number` of the place where the operand must lie, -1 or
              ///< `any_order`
  spread,     ///< `code`, `axis`: a reduction whose result every cell along the axis gets
  apply,      ///< `code`
  window,     ///< `footprint`, `sides`: low and high for each axis; only a map uses it
  position,   ///< only a map uses it
  map,        ///< `number` of the functor, `axis`: how many results it has
  result,     ///< `number` among those of a map
  alias       ///< a rule's way to say that a node is its operand; no graph holds one
};

/// The `number` of a reduction that may round as it likes.
inline constexpr Index any_order = -2;

struct Node {
  Op op = Op::alias;
  CellType type = {};

  /// Where the value lies as written, which also gives its shape. No result depends on it.
  int home = 0;

  std::vector<Id> operands = {};
  Operator code = Operator::add;
  int axis = 0;
  Index number = 0;
  std::vector<int> sides = {};
  std::vector<Stride> slices = {};
  Point permutation = {};
  std::vector<Box> footprint = {};
  std::shared_ptr<const Bytes> cells = {};

  /// The results of one multi-op are shifts or slices with one such number, which is not 0.
  int multi = 0;

  /// Whether each cell is one cell of its one operand, or a wall's.
  [[nodiscard]] bool is_movement() const { return op >= Op::shift && op <= Op::broadcast; }
  [[nodiscard]] bool is_rotation() const { return op == Op::shift && sides.front() == periodic_side; }
};

/// An array that a plan reads or writes.
struct Store {
  enum class Role : std::uint8_t {
    bound,      ///< the caller's array
    parameter,  ///< a cell that the caller sets
    step,       ///< the count of steps, plus `number`
    constant,   ///< `cells`
    kept,       ///< the plan's own, for a whole run
    temporary   ///< the plan's own, within a step
  };

  Role role = Role::temporary;
  CellType type = {};
  int place = 0;
  Index number = 0;  ///< among the arrays, or among the parameters
  std::shared_ptr<const Bytes> cells = {};
};

/// When an output is written.
enum class When : std::uint8_t { before, each_step, last_step };

struct ProgramOutput {
  Id value = 0;
  int store = 0;
  When when = When::last_step;
};

struct Graph {
  std::shared_ptr<Tables> tables = std::make_shared<Tables>();
  std::vector<Node> nodes = {};
  std::vector<Store> stores = {};
  std::vector<ProgramOutput> outputs = {};
  int multi_ops = 0;

  const Node& operator[](Id id) const { return nodes[id]; }
  [[nodiscard]] Id size() const { return static_cast<Id>(nodes.size()); }
  [[nodiscard]] const Decomposition& home(Id id) const { return (*tables)[nodes[id].home]; }
  [[nodiscard]] const Shape& shape(Id id) const { return home(id).shape(); }
  [[nodiscard]] const Shape& shape(const Node& node) const { return (*tables)[node.home].shape(); }

  Id add(Node node);
  int add(Store store);

  /// The values of the outputs that are written at that time, or of all.
  [[nodiscard]] std::vector<Id> roots(std::optional<When> when = {}) const;

  /// Which nodes the roots depend on.
  [[nodiscard]] std::vector<bool> reached_from(std::span<const Id> roots) const;

  /// Those, and the other results of their multi-ops.
  [[nodiscard]] std::vector<bool> live(std::span<const Id> roots) const;

  /// How often each node is an operand of a live one, or an output.
  [[nodiscard]] std::vector<int> use_counts() const;

  /// Makes `each_step` of exactly those outputs whose arrays are read.
  void find_state();
};

/// Whether two nodes surely have the same cells and the same home.
[[nodiscard]] bool same_value(const Node& a, const Node& b);

/// Equal for such nodes, and on every rank.
[[nodiscard]] std::uint64_t digest_of(const Node& node);

/// Equal on every rank that recorded the same program.
[[nodiscard]] std::uint64_t digest_of(const Graph& graph);

/// Whether two shapes differ in axes of one cell alone.
[[nodiscard]] bool differ_in_unit_axes(const Shape& a, const Shape& b);

}  // namespace selvage::detail
