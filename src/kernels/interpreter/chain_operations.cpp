#include "kernels/interpreter/chain_operations.hpp"

#include <algorithm>

#include "compiler/graph/printing.hpp"
#include "geometry/text.hpp"
#include "kernels/copy/copy.hpp"

namespace selvage::detail::chaining {

namespace {

Type computing_type(CellType type) {
  const std::optional<Number> number = number_of(type);
  if (!number) fail("operators cannot compute with {}", to_string(type));
  if (type.kind == CellType::Kind::boolean) return Type::boolean;
  if (type.kind == CellType::Kind::complex) return number == Number::f32 ? Type::c64 : Type::c128;
  static_assert(static_cast<int>(Number::f64) == static_cast<int>(Type::f64));
  return static_cast<Type>(*number);
}

}  // namespace

CellType type_of_term(const Chain& chain, int term) {
  const auto arguments = static_cast<int>(chain.arguments.size());
  return term < arguments ? chain.arguments[term].type : chain.instructions[term - arguments].type;
}

int operation_number(const Chain& chain, const Chain::Instruction& instruction) {
  const CellType operand =
      type_of_term(chain, instruction.terms[instruction.code == Operator::select ? 1 : 0]);
  const Operation wanted =
      representative({instruction.code, computing_type(operand), computing_type(instruction.type)});
  const Operation* first = operations.items.data();
  const auto number = static_cast<int>(std::find(first, first + operation_count, wanted) - first);
  if (number == operation_count) {
    fail("{} does not make {} of {}", name_of(instruction.code), to_string(instruction.type),
         to_string(operand));
  }
  return number;
}

}  // namespace selvage::detail::chaining
