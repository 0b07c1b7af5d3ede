#pragma once

#include <cstdint>

namespace selvage::detail {

/// What is done to each cell of one, two or three values.
enum class Operator : std::uint8_t {
  // Two operands.
  add,
  subtract,
  multiply,
  divide,
  remainder,
  minimum,
  maximum,
  pow,
  atan2,
  hypot,
  fmod,
  equal,
  not_equal,
  less,
  less_equal,
  // One operand.
  negate,
  abs,
  sqrt,
  cbrt,
  exp,
  expm1,
  log,
  log1p,
  log2,
  log10,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  erf,
  floor,
  ceil,
  round,
  trunc,
  cast,
  // Three.
  select
};

}  // namespace selvage::detail
