// Every pairing of an operator with cell types that needs code of its own, in one numbered list.
#pragma once

#include <array>
#include <tuple>

#include "compiler/procedure/chain.hpp"
#include "kernels/device/cell_math.hpp"

namespace selvage::detail::chaining {

inline constexpr int max_terms = Chain::max_arguments + Chain::max_instructions;
inline constexpr std::size_t largest_cell = 16;

struct Operation {
  Operator code = Operator::add;
  Number operand = Number::u8;  ///< for `select`, of the two choices
  Number result = Number::u8;

  friend bool operator==(const Operation&, const Operation&) = default;
};

[[nodiscard]] constexpr bool is_in(Domain domain, Number number) { return contains(domain, type_of(number)); }

[[nodiscard]] constexpr bool is_transcendental(Operator code) {
  return info_of(code).kind == OperatorInfo::Kind::transcendental;
}

/// The one that stands for all operations with the same effect on bits.
[[nodiscard]] constexpr Operation representative(Operation operation) {
  using enum Operator;
  const auto without_sign = [](Number number) {
    return is_in(Domain::integer, number)
               ? *number_of({type_of(number).size, CellType::Kind::unsigned_integer})
               : number;
  };
  const Operator code = operation.code;
  Number operand = operation.operand == Number::boolean ? Number::u8 : operation.operand;
  if (code == cast)
    return {code, operand,
            is_in(Domain::integer, operand) ? without_sign(operation.result) : operation.result};
  for (const Operator signless :
       {add, subtract, multiply, bit_and, bit_or, bit_xor, shift_left, equal, not_equal, negate, select}) {
    if (code == signless) operand = without_sign(operand);
  }
  return {code, operand, is_comparison(code) ? Number::boolean : operand};
}

[[nodiscard]] constexpr bool is_defined(Operation operation) {
  const bool drops_imaginary =
      !is_in(Domain::ordered, operation.operand) && is_in(Domain::ordered, operation.result);
  return is_in(info_of(operation.code).domain, operation.operand) &&
         !(operation.code == Operator::cast && drops_imaginary);
}

/// Writes the operations to `list`, unless that is null, and counts them.
constexpr int list_operations(Operation* list) {
  int count = 0;
  for (int code = 0; code < std::ssize(operator_table); ++code) {
    for (int operand = 0; operand < std::ssize(number_types); ++operand) {
      for (int result = 0; result < std::ssize(number_types); ++result) {
        const Operation operation{static_cast<Operator>(code), static_cast<Number>(operand),
                                  static_cast<Number>(result)};
        if (!is_defined(operation) || operation != representative(operation)) continue;
        if (list != nullptr) list[count] = operation;
        ++count;
      }
    }
  }
  return count;
}

inline constexpr int operation_count = list_operations(nullptr);

inline constexpr auto operations = [] {
  std::array<Operation, operation_count> list = {};
  list_operations(list.data());
  return list;
}();

/// The operation at one place in the list.
template <int Place>
struct Listed {
  static constexpr Operator code = operations[Place].code;
  static constexpr Number type = operations[Place].operand;
  static constexpr int arity = info_of(code).arity;
  static constexpr bool compares = is_comparison(code);
  using Operand = CellOfNumber<type>;
  using Result = CellOfNumber<operations[Place].result>;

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
      store(to, computed<code>(load<Operand>(a + at), load<Operand>((arity == 2 ? b : a) + at)));
    }
  }
};

/// For each term, the last instruction that reads it.
[[nodiscard]] std::array<int, max_terms> last_readers(const Chain& chain);

/// The place of an instruction's operation in the list. Throws if its operator does not take its types.
[[nodiscard]] int operation_number(const Chain& chain, const Chain::Instruction& instruction);

}  // namespace selvage::detail::chaining
