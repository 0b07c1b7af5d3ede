#pragma once

#include <array>
#include <selvage/geometry/cell_type.hpp>
#include <selvage/planner/operator.hpp>
#include <vector>

namespace selvage::detail {

/// Operators that run as one kernel. Its terms are numbered: first the arguments, then the instructions.
/// Every term is used.
struct Chain {
  /// The limits of a chain that was not merged with others. Its one result is its last instruction.
  static constexpr int max_arguments = 40;
  static constexpr int max_instructions = 96;

  struct Argument {
    CellType type = {};
    bool is_scalar = false;  ///< one cell, the first of its stream, goes with all of the others'
  };

  struct Instruction {
    Operator code = Operator::add;
    CellType type = {};                       ///< of its result
    std::array<int, 3> terms = {-1, -1, -1};  ///< earlier ones; -1 past its operands
    /// If there are any, it is their floating sum, rounded once. Only chains for generated code have such
    /// sums.
    std::vector<int> addends = {};
  };

  std::vector<Argument> arguments;
  std::vector<Instruction> instructions;
  std::vector<int> results = {};  ///< terms that are instructions
};

}  // namespace selvage::detail
