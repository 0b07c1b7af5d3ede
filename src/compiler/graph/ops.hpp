// The table of the operations that a node can be. Each has its own attributes, and an `info`.
#pragma once

#include <memory>
#include <selvage/planner/operator.hpp>
#include <variant>

#include "compiler/graph/tables.hpp"

namespace selvage::detail {

enum class StoreId : int { none = -1 };
enum class FunctorId : int { none = -1 };

struct OpInfo {
  static constexpr int variadic = -1;

  const char* name;
  int operands;
  /// Each cell of a movement is one cell of its operand, or comes from a wall.
  bool is_movement = false;
};

namespace op {

#define SELVAGE_OP(Type, ...)                   \
  static constexpr OpInfo info = {__VA_ARGS__}; \
  bool operator==(const Type&) const = default

struct Input {
  SELVAGE_OP(Input, "input", 0);
  StoreId store;
};

/// The number of steps that have run.
struct Step {
  SELVAGE_OP(Step, "step", 0);
};

struct Fill {
  SELVAGE_OP(Fill, "full", 0);
  std::shared_ptr<const Bytes> cell;
};

struct Empty {
  SELVAGE_OP(Empty, "empty", 0);
};

struct Constant {
  SELVAGE_OP(Constant, "constant", 0);
  std::shared_ptr<const Bytes> cells;  ///< all of them, row-major
};

struct Shift {
  SELVAGE_OP(Shift, "shift", 1, true);
  int axis;
  Index amount;
  WallId wall;  ///< the one that it crosses
};

struct Slice {
  SELVAGE_OP(Slice, "slice", 1, true);
  std::vector<Stride> slices;
};

struct Transpose {
  SELVAGE_OP(Transpose, "transpose", 1, true);
  Point permutation;
};

struct Reshape {
  SELVAGE_OP(Reshape, "reshape", 1, true);
};

struct Broadcast {
  SELVAGE_OP(Broadcast, "broadcast", 1, true);
};

/// Its first operand, with the second in place of those slices.
struct Update {
  SELVAGE_OP(Update, "update_slice", 2);
  std::vector<Stride> slices;
};

struct Reduce {
  SELVAGE_OP(Reduce, "reduce", 1);
  Operator code;
  int axis;                            ///< -1 for all
  bool spread = false;                 ///< every cell along the axis gets the result
  bool exact = true;                   ///< a floating sum is rounded once
  GridId operand_grid = GridId::none;  ///< where the operand must lie, if the result depends on that
};

struct Apply {
  SELVAGE_OP(Apply, "apply", OpInfo::variadic);
  Operator code;
};

/// The neighbours of each cell, as an argument of a map.
struct Window {
  SELVAGE_OP(Window, "neighbors", 1);
  std::vector<Box> footprint;
  std::vector<WallId> walls;  ///< the low and the high one of each axis
};

/// Each cell's global index, as an argument of a map.
struct Position {
  SELVAGE_OP(Position, "position", 0);
};

/// A call of a user's functor. Only its `Result`s use it.
struct Map {
  SELVAGE_OP(Map, "map", OpInfo::variadic);
  FunctorId functor;
  int results;
};

struct Result {
  SELVAGE_OP(Result, "result", 1);
  int index;
};

#undef SELVAGE_OP

}  // namespace op

using Op = std::variant<op::Empty, op::Input, op::Step, op::Fill, op::Constant, op::Shift, op::Slice,
                        op::Transpose, op::Reshape, op::Broadcast, op::Update, op::Reduce, op::Apply,
                        op::Window, op::Position, op::Map, op::Result>;

[[nodiscard]] inline OpInfo info_of(const Op& op) {
  return std::visit([](const auto& some) { return some.info; }, op);
}

}  // namespace selvage::detail
