// The table of the operations that a node can be. Each has its own attributes, and an `info`.
#pragma once

#include <memory>
#include <selvage/planner/operator.hpp>
#include <variant>

#include "compiler/graph/tables.hpp"
#include "schedule/seam_read.hpp"

namespace selvage::detail {

enum class StoreId : int { none = -1 };
enum class FunctorId : int { none = -1 };

/// Slices of a value, as a value of their own.
struct Selection {
  std::vector<Stride> slices;
  int dropped = -1;  ///< an axis with a slice of one cell, which the selection lacks

  /// The grid on which each selected cell of a value on `grid` stays on its rank.
  [[nodiscard]] Decomposition of(const Decomposition& grid) const;

  friend bool operator==(const Selection&, const Selection&) = default;
};

struct OpInfo {
  static constexpr int variadic = -1;

  const char* name;
  int operands;
  /// Each cell of a movement is one cell of its operand, or comes from a wall.
  bool is_movement = false;
};

/// One cell of a value, and the cell of a bundle that goes with it. A bundle is a list of cells that every
/// rank holds. To the graph it is a value with no axes, and one opaque cell. A scalar is a bundle of one.
struct Site {
  Point cell;
  Index slot = 0;
  int bundle = 0;  ///< which of several
};

/// Sites in the order of their first index. Those of one cell keep the order in which they were given.
struct Sites {
  std::vector<Site> list;
  std::uint64_t digest = 0;

  [[nodiscard]] static std::shared_ptr<const Sites> of(std::vector<Site> list);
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

/// Cell j along the axis is cell `j - before` of the operand. The result may have any extent.
struct Pad {
  SELVAGE_OP(Pad, "pad", 1, true);
  int axis;
  Index before;
  std::array<WallId, 2> walls;
};

/// It is no movement, since no access describes it.
struct AcrossSeams {
  SELVAGE_OP(AcrossSeams, "across_seams", 1);
  SeamRead read;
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

/// The operand at the index along `axis` that the second operand gives, clamped.
struct SliceAt {
  SELVAGE_OP(SliceAt, "slice_at", 2);
  int axis;
};

/// Each rank's partial result for its cells of the operand. It has the operand's shape and type, and only an
/// `AllReduce` uses it.
struct Partial {
  SELVAGE_OP(Partial, "partial", 1);
  Operator code;
  bool exact = true;
  /// If there are sites, the result is a bundle. It has the cells at the rank's own sites, and zero bits
  /// elsewhere.
  std::shared_ptr<const Sites> sites = {};
  Index slots = 0;
};

/// The total of partial results of one kind, on every rank.
struct AllReduce {
  SELVAGE_OP(AllReduce, "all_reduce", OpInfo::variadic);
};

/// A bundle's cells along the last axis, repeated along any others.
struct Unpack {
  SELVAGE_OP(Unpack, "unpack", 1);
};

/// Its first operand, with cells of the others, which are bundles, added or written at the sites.
struct Scatter {
  SELVAGE_OP(Scatter, "scatter", OpInfo::variadic);
  std::shared_ptr<const Sites> sites;
  bool adds;
};

/// The floating sum of the operands in each cell, rounded once.
struct Sum {
  SELVAGE_OP(Sum, "exact_sum", OpInfo::variadic);
};

/// The value whose cells at each selection are one operand. The selections cover it.
struct Interleave {
  SELVAGE_OP(Interleave, "interleave", OpInfo::variadic);
  std::vector<Selection> selections;
};

struct Apply {
  SELVAGE_OP(Apply, "apply", OpInfo::variadic);
  Operator code;
};

/// The neighbours of each cell, as an argument of a map. If it reads across seams, its operand is already
/// padded as far as the footprint reaches.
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
  int only_axis = -1;  ///< if it depends on the position along just one
};

struct Result {
  SELVAGE_OP(Result, "result", 1);
  int index;
};

#undef SELVAGE_OP

}  // namespace op

using Op = std::variant<op::Empty, op::Input, op::Step, op::Fill, op::Constant, op::Shift, op::Pad,
                        op::AcrossSeams, op::Slice, op::Transpose, op::Reshape, op::Broadcast, op::Update,
                        op::Reduce, op::SliceAt, op::Partial, op::AllReduce, op::Unpack, op::Scatter, op::Sum,
                        op::Interleave, op::Apply, op::Window, op::Position, op::Map, op::Result>;

[[nodiscard]] inline OpInfo info_of(const Op& op) {
  return std::visit([](const auto& some) { return some.info; }, op);
}

}  // namespace selvage::detail
