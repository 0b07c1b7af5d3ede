// Pieces of CUDA text for single cells: their types, constants, arithmetic, and what walls make of them.
#pragma once

#include <string>
#include <vector>

#include "base/text.hpp"
#include "compiler/procedure/sweep.hpp"

namespace selvage::detail::codegen {

[[nodiscard]] std::string cuda_type(CellType type);

/// The cell with those bits.
[[nodiscard]] std::string cuda_literal(CellType type, const std::byte* cell);

/// Statements that set `result` to the last result of a chain.
[[nodiscard]] std::string chain_text(const Chain& chain, const std::vector<std::string>& arguments,
                                     const std::string& result);

/// A lambda for an operator with two operands.
[[nodiscard]] std::string operator_text(Operator code, CellType type);

/// "x + 2", "x" or "x - 2".
[[nodiscard]] std::string plus(const std::string& index, Index amount);

/// Whether `lo <= index < hi`.
[[nodiscard]] std::string between(const std::string& index, const auto& lo, const auto& hi) {
  return fmt::format("{0} >= (I){1} && {0} < (I){2}", index, lo, hi);
}

/// All of some conditions, of which there may be none.
[[nodiscard]] std::string all_of(const std::vector<std::string>& conditions);

/// The index that an index of the type `I` stands for, along one axis of a value. Only the sides in `crosses`
/// count as having walls. Past a constant wall, it is the nearest one inside.
[[nodiscard]] std::string mapped_index(const Tables& tables, const BodyValue& value, int axis,
                                       const std::string& index, std::array<bool, 2> crosses);

/// Statements that give `cell` the constants and the signs of those walls.
[[nodiscard]] std::string wall_effects(const Tables& tables, const BodyValue& value, int axis,
                                       const std::string& index, std::array<bool, 2> crosses,
                                       const std::string& cell);

}  // namespace selvage::detail::codegen
