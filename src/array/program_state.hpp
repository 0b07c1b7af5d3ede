#pragma once

#include <map>
#include <selvage/array/any_value.hpp>
#include <set>

#include "compiler/graph/graph.hpp"
#include "halo/grid_state.hpp"
#include "kernels/interpreter/interpreter.hpp"

namespace selvage::detail {

inline constexpr const char* output_call = "program.output";

/// What the handles to one program, and to its values, share.
struct ProgramState : std::enable_shared_from_this<ProgramState> {
  Graph graph;
  std::shared_ptr<Context> context;  ///< none until it meets a grid

  std::map<StoreId, AnyArray> arrays;
  std::map<StoreId, Field> fields;
  std::map<StoreId, std::shared_ptr<const void>> parameters;
  Functors functors;

  std::map<StoreId, NodeId> inputs;
  std::set<StoreId> written;

  /// It is nobody's program, and only holds values made from positions until they meet one.
  bool is_floating = false;

  /// Throws an error in `call` if the grid is on another communicator than those before it.
  void meet(const char* call, const std::shared_ptr<Context>& other);

  /// Throws an error in `call` if the program has no communicator yet.
  void require_context(const char* call) const;

  /// The value's node in this program. Throws an error in `call` if it belongs to another.
  [[nodiscard]] NodeId node_of(const char* call, const AnyValue& value);

  // The calls of Program with these names, for cells of any type.
  [[nodiscard]] AnyValue input(const AnyArray& array);
  void output(const AnyArray& array, const AnyValue& value);
  void record(const AnyArray& series, const AnyValue& value);
  [[nodiscard]] AnyValue parameter(CellType type, std::shared_ptr<const void> cell);

  [[nodiscard]] StoreId store_of(const char* call, const AnyArray& array);
  /// Each call gives a new store. `resolve_fields` joins those of one field.
  [[nodiscard]] StoreId store_of(const char* call, const Field& field);
  [[nodiscard]] int ranks() const { return context ? context->size() : 1; }
  [[nodiscard]] Grid grid_for(const char* call, GridId id);
  [[nodiscard]] AnyValue value(NodeId node) { return {shared_from_this(), node}; }
  [[nodiscard]] std::vector<AnyValue> values(const std::vector<NodeId>& nodes);

 private:
  StoreId unwritten_store(const char* call, const AnyArray& array);
  NodeId import(const ProgramState& other, const Node& node, const PerNode<NodeId>& renamed);

  std::map<GridId, Grid> grids_;
  std::map<const Storage*, StoreId> stores_;
  std::map<std::shared_ptr<ProgramState>, PerNode<NodeId>> imported_;
};

}  // namespace selvage::detail
