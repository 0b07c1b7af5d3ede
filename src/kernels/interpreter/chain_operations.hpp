// Every pairing of an operator with cell types that needs code of its own, in one numbered list.
#pragma once

#include <array>
#include <tuple>

#include "compiler/procedure/chain.hpp"
#include "kernels/device/cell_math.hpp"

namespace selvage::detail::chaining {

inline constexpr int max_terms = Chain::max_arguments + Chain::max_instructions;
inline constexpr std::size_t largest_cell = 16;

enum class Type : std::uint8_t { i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, c64, c128, boolean };

template <Type Which>
using CellOfType =
    std::tuple_element_t<static_cast<std::size_t>(Which),
                         std::tuple<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                                    std::uint16_t, std::uint32_t, std::uint64_t, float, double,
                                    cell_math::ComplexCell<float>, cell_math::ComplexCell<double>, bool>>;

struct Operation {
  Operator code = Operator::add;
  Type operand = Type::u8;  ///< for `select`, of the two choices
  Type result = Type::u8;

  friend bool operator==(const Operation&, const Operation&) = default;
};

[[nodiscard]] constexpr bool is_integer(Type type) { return type <= Type::u64; }
[[nodiscard]] constexpr bool is_floating(Type type) { return type == Type::f32 || type == Type::f64; }
[[nodiscard]] constexpr bool is_complex(Type type) { return type == Type::c64 || type == Type::c128; }
[[nodiscard]] constexpr bool is_comparison(Operator code) {
  return code >= Operator::equal && code <= Operator::less_equal;
}

/// The one that stands for all operations with the same effect on bits.
[[nodiscard]] constexpr Operation representative(Operation operation) {
  using enum Operator;
  const auto without_sign = [](Type type) {
    return type <= Type::i64 ? static_cast<Type>(static_cast<int>(type) + static_cast<int>(Type::u8)) : type;
  };
  const Operator code = operation.code;
  Type operand = operation.operand == Type::boolean ? Type::u8 : operation.operand;
  if (code == cast)
    return {code, operand, is_integer(operand) ? without_sign(operation.result) : operation.result};
  if (code <= multiply || code == equal || code == not_equal || code == negate || code == select) {
    operand = without_sign(operand);
  }
  return {code, operand, is_comparison(code) ? Type::boolean : operand};
}

[[nodiscard]] constexpr bool is_defined(Operation operation) {
  using enum Operator;
  const Operator code = operation.code;
  if (code == cast) return !is_complex(operation.operand) || is_complex(operation.result);
  if (code <= divide || code == equal || code == not_equal || code == negate || code == select) return true;
  if (code == remainder) return is_integer(operation.operand);
  if (code == minimum || code == maximum || code == abs || is_comparison(code))
    return !is_complex(operation.operand);
  return is_floating(operation.operand);
}

struct OperationList {
  std::array<Operation, 384> items = {};
  int count = 0;
};

inline constexpr OperationList operations = [] {
  OperationList list;
  for (int code = 0; code <= static_cast<int>(Operator::select); ++code) {
    for (int operand = 0; operand <= static_cast<int>(Type::boolean); ++operand) {
      for (int result = 0; result <= static_cast<int>(Type::boolean); ++result) {
        const Operation operation{static_cast<Operator>(code), static_cast<Type>(operand),
                                  static_cast<Type>(result)};
        if (is_defined(operation) && operation == representative(operation))
          list.items[list.count++] = operation;
      }
    }
  }
  return list;
}();

inline constexpr int operation_count = operations.count;

/// The operation at one place in the list.
template <int Number>
struct Listed {
  static constexpr Operator code = operations.items[Number].code;
  static constexpr Type type = operations.items[Number].operand;
  static constexpr bool compares = is_comparison(code);
  using Operand = CellOfType<type>;
  using Result = CellOfType<operations.items[Number].result>;

  /// Works on cell `i` of each row. Those of operands that it lacks are not read.
  SELVAGE_HOST_DEVICE static void apply(std::byte* to, const std::byte* a,
                                        [[maybe_unused]] const std::byte* b,
                                        [[maybe_unused]] const std::byte* c, Index i) {
    using namespace cell_math;
    const Index at = i * Index{sizeof(Operand)};
    to += i * Index{sizeof(Result)};
    if constexpr (code == Operator::select) {
      store(to, selected(load<std::uint8_t>(a + i) != 0, load<Operand>(b + at), load<Operand>(c + at)));
    } else if constexpr (code == Operator::cast) {
      store(to, converted<Result>(load<Operand>(a + at)));
    } else if constexpr (compares) {
      store<std::uint8_t>(to, compared<code>(load<Operand>(a + at), load<Operand>(b + at)) ? 1 : 0);
    } else {
      store(to, computed<code>(load<Operand>(a + at), load<Operand>((code < Operator::negate ? b : a) + at)));
    }
  }
};

[[nodiscard]] CellType type_of_term(const Chain& chain, int term);

/// The place of an instruction's operation in the list. Throws if its operator does not take its types.
[[nodiscard]] int operation_number(const Chain& chain, const Chain::Instruction& instruction);

}  // namespace selvage::detail::chaining
