#pragma once

#include <array>
#include <selvage/geometry/cell_type.hpp>
#include <selvage/planner/operator.hpp>
#include <vector>

namespace selvage::detail {

/// Operators that run as one kernel. Its terms are numbered: first the arguments, then the instructions. The
/// last instruction gives the result, and every term is used.
struct Chain {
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
  };

  std::vector<Argument> arguments;
  std::vector<Instruction> instructions;
};

}  // namespace selvage::detail
