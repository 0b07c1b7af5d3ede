// The one table of the operators, which work cell by cell.
#pragma once

#include <cstdint>
#include <selvage/geometry/cell_type.hpp>

namespace selvage::detail {

/// A set of cell types, with a bit for each `CellType::Kind`.
enum class Domain : std::uint8_t {
  logical = 1U << static_cast<int>(CellType::Kind::boolean),
  integer = 1U << static_cast<int>(CellType::Kind::signed_integer) |
            1U << static_cast<int>(CellType::Kind::unsigned_integer),
  floating = 1U << static_cast<int>(CellType::Kind::floating),
  bitwise = integer | logical,
  real = integer | floating,
  numeric = real | 1U << static_cast<int>(CellType::Kind::complex),
  ordered = real | logical,
  any = numeric | logical
};

[[nodiscard]] constexpr bool contains(Domain domain, CellType type) {
  return type.is_computable() && (static_cast<unsigned>(domain) >> static_cast<int>(type.kind) & 1U) != 0;
}

// OPERATOR(code, the caller's name for it, its operands, their domain, its kind).
// FUNCTION(name, its operands, its kind) is the function of that name in <cmath>, on floating cells.
#define SELVAGE_OPERATORS(OPERATOR, FUNCTION)                 \
  OPERATOR(add, "operator+", 2, numeric, arithmetic)          \
  OPERATOR(subtract, "operator-", 2, numeric, arithmetic)     \
  OPERATOR(multiply, "operator*", 2, numeric, arithmetic)     \
  OPERATOR(divide, "operator/", 2, numeric, arithmetic)       \
  OPERATOR(remainder, "operator%", 2, integer, arithmetic)    \
  OPERATOR(minimum, "minimum", 2, ordered, arithmetic)        \
  OPERATOR(maximum, "maximum", 2, ordered, arithmetic)        \
  OPERATOR(bit_and, "operator&", 2, bitwise, arithmetic)      \
  OPERATOR(bit_or, "operator|", 2, bitwise, arithmetic)       \
  OPERATOR(bit_xor, "operator^", 2, bitwise, arithmetic)      \
  OPERATOR(shift_left, "operator<<", 2, integer, arithmetic)  \
  OPERATOR(shift_right, "operator>>", 2, integer, arithmetic) \
  FUNCTION(pow, 2, transcendental)                            \
  FUNCTION(atan2, 2, transcendental)                          \
  FUNCTION(hypot, 2, transcendental)                          \
  FUNCTION(fmod, 2, transcendental)                           \
  OPERATOR(equal, "operator==", 2, any, comparison)           \
  OPERATOR(not_equal, "operator!=", 2, any, comparison)       \
  OPERATOR(less, "operator<", 2, ordered, comparison)         \
  OPERATOR(less_equal, "operator<=", 2, ordered, comparison)  \
  OPERATOR(negate, "operator-", 1, numeric, arithmetic)       \
  OPERATOR(abs, "abs", 1, real, arithmetic)                   \
  FUNCTION(sqrt, 1, arithmetic)                               \
  FUNCTION(cbrt, 1, transcendental)                           \
  FUNCTION(exp, 1, transcendental)                            \
  FUNCTION(expm1, 1, transcendental)                          \
  FUNCTION(log, 1, transcendental)                            \
  FUNCTION(log1p, 1, transcendental)                          \
  FUNCTION(log2, 1, transcendental)                           \
  FUNCTION(log10, 1, transcendental)                          \
  FUNCTION(sin, 1, transcendental)                            \
  FUNCTION(cos, 1, transcendental)                            \
  FUNCTION(tan, 1, transcendental)                            \
  FUNCTION(asin, 1, transcendental)                           \
  FUNCTION(acos, 1, transcendental)                           \
  FUNCTION(atan, 1, transcendental)                           \
  FUNCTION(sinh, 1, transcendental)                           \
  FUNCTION(cosh, 1, transcendental)                           \
  FUNCTION(tanh, 1, transcendental)                           \
  FUNCTION(erf, 1, transcendental)                            \
  FUNCTION(floor, 1, arithmetic)                              \
  FUNCTION(ceil, 1, arithmetic)                               \
  FUNCTION(round, 1, arithmetic)                              \
  FUNCTION(trunc, 1, arithmetic)                              \
  OPERATOR(cast, "cast", 1, any, arithmetic)                  \
  OPERATOR(select, "select", 3, any, arithmetic)

#define SELVAGE_SKIP(...)

#define SELVAGE_ROW(code, ...) code,
enum class Operator : std::uint8_t { SELVAGE_OPERATORS(SELVAGE_ROW, SELVAGE_ROW) };
#undef SELVAGE_ROW

struct OperatorInfo {
  /// A comparison gives bools. A transcendental function is a long routine of the maths library.
  enum class Kind : std::uint8_t { arithmetic, comparison, transcendental };

  const char* name;
  int arity;
  Domain domain;  ///< of all operands but the condition of `select`
  Kind kind;
};

#define SELVAGE_ROW(code, name, arity, domain, kind) {name, arity, Domain::domain, OperatorInfo::Kind::kind},
#define SELVAGE_FUNCTION_ROW(name, arity, kind) SELVAGE_ROW(name, #name, arity, floating, kind)
inline constexpr OperatorInfo operator_table[] = {SELVAGE_OPERATORS(SELVAGE_ROW, SELVAGE_FUNCTION_ROW)};
#undef SELVAGE_FUNCTION_ROW
#undef SELVAGE_ROW

[[nodiscard]] constexpr const OperatorInfo& info_of(Operator code) {
  return operator_table[static_cast<int>(code)];
}
[[nodiscard]] constexpr bool is_comparison(Operator code) {
  return info_of(code).kind == OperatorInfo::Kind::comparison;
}

}  // namespace selvage::detail
