#pragma once

#include <map>
#include <selvage/array/any_value.hpp>
#include <set>

#include "compiler/graph/graph.hpp"
#include "halo/grid_state.hpp"

namespace selvage::detail {

/// What the handles to one program, and to its values, share.
struct ProgramState : std::enable_shared_from_this<ProgramState> {
  Graph graph;
  std::shared_ptr<Context> context;  ///< none until it meets a grid

  // By the numbers that stores and nodes have for them.
  std::vector<AnyArray> arrays;
  std::vector<std::shared_ptr<const void>> parameters;
  std::vector<std::shared_ptr<const MapKernel>> functors;

  std::map<int, Id> inputs;  ///< by store
  std::set<int> written;     ///< the stores of outputs

  /// It is nobody's program, and only holds values made from positions until they meet one.
  bool is_floating = false;

  /// Throws an error in `call` if the grid is on another communicator than those before it.
  void meet(const char* call, const std::shared_ptr<Context>& other);

  /// Throws an error in `call` if the program has no communicator yet.
  void require_context(const char* call) const;

  /// The value's node in this program. Throws an error in `call` if it belongs to another.
  [[nodiscard]] Id node_of(const char* call, const AnyValue& value);

  [[nodiscard]] int store_of(const char* call, const AnyArray& array);
  [[nodiscard]] int ranks() const { return context ? context->size() : 1; }
  [[nodiscard]] Grid grid_at(const char* call, int place);
  [[nodiscard]] AnyValue value(Id node) { return {shared_from_this(), node}; }
  [[nodiscard]] std::vector<AnyValue> values(const std::vector<Id>& nodes);

 private:
  Id import(const ProgramState& other, const Node& node, const std::vector<Id>& now);

  std::map<int, Grid> grids_;
  std::map<const Storage*, int> stores_;
  std::map<std::shared_ptr<ProgramState>, std::vector<Id>> imported_;
};

}  // namespace selvage::detail
