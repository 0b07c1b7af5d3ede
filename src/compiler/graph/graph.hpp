// A program as a dataflow graph: a flat list of immutable values, in which every operand comes before its
// users.
#pragma once

#include <optional>
#include <selvage/planner/node_id.hpp>
#include <span>

#include "compiler/graph/ops.hpp"

namespace selvage::detail {

enum class MultiOpId : int { none = -1 };

template <class Item>
using PerNode = IdVector<NodeId, Item>;

struct Node {
  Op op;
  CellType type = {};
  /// Where the value lies as written, which also gives its shape. No result depends on it.
  GridId grid = GridId::none;
  std::vector<NodeId> operands = {};
  /// The results of one `multi_rotate` or `multi_slice` are shifts or slices that share this id.
  MultiOpId multi_op = MultiOpId::none;

  template <class... Ops>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Ops>(op) || ...);
  }
  /// The attributes, or null if it is another operation.
  template <class One>
  [[nodiscard]] const One* as() const {
    return std::get_if<One>(&op);
  }
  [[nodiscard]] bool is_movement() const { return info_of(op).is_movement; }
  [[nodiscard]] bool is_in_multi_op() const { return multi_op != MultiOpId::none; }
  [[nodiscard]] const op::Shift* as_rotation() const {
    return is<op::Shift>() && as<op::Shift>()->wall == WallId::periodic ? as<op::Shift>() : nullptr;
  }
  /// The store that it reads, if it is an input.
  [[nodiscard]] StoreId store() const { return is<op::Input>() ? as<op::Input>()->store : StoreId::none; }
  /// The cells of a fill or a constant, and otherwise null.
  [[nodiscard]] std::shared_ptr<const Bytes> cells() const;
};

/// Memory that a plan reads or writes.
struct Store {
  enum class Role : std::uint8_t {
    borrowed,   ///< the caller's array or field
    parameter,  ///< a cell that the caller sets
    step,       ///< the number of steps that have run
    constant,   ///< holds `cells`
    kept,       ///< the plan's own, for a whole run
    per_step,   ///< with a copy for each step of a block
    temporary,  ///< the plan's own, within a step
    view        ///< cells of `parent`
  };

  Role role = Role::temporary;
  CellType type = {};
  GridId grid = GridId::none;
  std::string name = {};  ///< for `explain`
  /// Whether every rank's shard is row-major with no gaps. A borrowed one may have any strides.
  bool is_dense = true;
  std::shared_ptr<const Bytes> cells = {};

  /// The axes, as bits, along which all cells of a shard are equal, and are one in memory.
  unsigned repeated = 0;

  /// If above 0, it holds no cells of its grid, but each rank's partial result of this size.
  Index partial_bytes = 0;

  /// A view is a selection of its parent's cells or, if the parent is a bundle, those unpacked.
  StoreId parent = StoreId::none;
  Selection selection = {};
};

/// When an output is written.
enum class When : std::uint8_t { before, each_step, last_step };

struct Output {
  NodeId value = NodeId::none;
  StoreId store = StoreId::none;
  When when = When::last_step;
};

/// After each step, `row` is copied to that step's row of `series`. It is an output, and has a copy of the
/// row for each block along the series' first axis.
struct Record {
  StoreId row;
  StoreId series;
};

struct Graph {
  std::shared_ptr<Tables> tables = std::make_shared<Tables>();
  PerNode<Node> nodes = {};
  IdVector<StoreId, Store> stores = {};
  std::vector<Output> outputs = {};
  std::vector<Record> records = {};
  int multi_ops = 0;
  int borrowed = 0;  ///< how many stores have that role

  const Node& operator[](NodeId id) const { return nodes[id]; }
  [[nodiscard]] std::size_t size() const { return nodes.size(); }
  [[nodiscard]] const Decomposition& grid(NodeId id) const { return (*tables)[nodes[id].grid]; }
  [[nodiscard]] const Decomposition& grid(StoreId id) const { return (*tables)[stores[id].grid]; }
  [[nodiscard]] const Shape& shape(NodeId id) const { return grid(id).shape(); }
  [[nodiscard]] const Shape& shape(const Node& node) const { return (*tables)[node.grid].shape(); }

  /// The start of a rewritten graph: all of this one but its nodes.
  [[nodiscard]] Graph without_nodes() const {
    return {tables, {}, stores, outputs, records, multi_ops, borrowed};
  }
  /// Adds a store for cells that the caller owns.
  StoreId borrow(CellType type, const Decomposition& grid, bool is_dense = true);

  /// Adds a store for a selection of another's cells.
  StoreId add_view(StoreId parent, const Selection& selection);
  /// The store whose memory a store lies in. Unless it is a view, that is itself.
  [[nodiscard]] StoreId owner(StoreId store) const;
  /// Which stores change during a run.
  [[nodiscard]] IdVector<StoreId, bool> written_stores() const;

  /// The values of the outputs that are written at that time, or of all outputs.
  [[nodiscard]] std::vector<NodeId> roots(std::optional<When> when = {}) const;
  /// Which nodes the roots depend on.
  [[nodiscard]] PerNode<bool> reached_from(std::span<const NodeId> roots) const;
  /// Which nodes any output depends on, together with the other results of their multi-ops.
  [[nodiscard]] PerNode<bool> live() const;
  /// How often each node is an operand of a live one, or an output.
  [[nodiscard]] PerNode<int> use_counts() const;
  /// Marks the outputs whose stores are also read as state, which is written in each step. So are the
  /// rows of records.
  void find_state();
};

/// Whether two nodes are sure to have the same cells on the same grid.
[[nodiscard]] bool same_value(const Node& a, const Node& b);
/// Nodes with the same value have the same digest, on every rank.
[[nodiscard]] std::uint64_t digest_of(const Node& node);
/// All ranks that recorded the same program get the same digest.
[[nodiscard]] std::uint64_t digest_of(const Graph& graph);

/// Whether two shapes differ only in axes of one cell.
[[nodiscard]] bool differ_in_unit_axes(const Shape& a, const Shape& b);
/// Whether a value of one shape can be broadcast to the other.
[[nodiscard]] bool stretches_to(const Shape& from, const Shape& to);
/// Whether the cells that a movement takes from past the ends of its operand are unchanged copies of others.
[[nodiscard]] bool has_plain_walls(const Tables& tables, const Node& movement);
/// Where the reduction of a value on the grid `source` comes to lie. An axis of -1 stands for all.
[[nodiscard]] Decomposition reduced(const Decomposition& source, int axis);

/// Several lambdas as one visitor for `std::visit`.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace selvage::detail
