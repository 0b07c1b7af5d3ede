#include "kernels/interpreter/chain_operations.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace selvage::detail::chaining {

namespace {

Number computing_type(CellType type) {
  if (!type.is_computable()) fail("operators cannot compute with {}", to_string(type));
  return *number_of(type);
}

CellType type_of_term(const Chain& chain, int term) {
  const auto arguments = static_cast<int>(chain.arguments.size());
  return term < arguments ? chain.arguments[term].type : chain.instructions[term - arguments].type;
}

}  // namespace

std::array<int, max_terms> last_readers(const Chain& chain) {
  std::array<int, max_terms> last = {};
  for (int n = 0; n < std::ssize(chain.instructions); ++n) {
    for (const int term : chain.instructions[n].terms) {
      if (term >= 0) last[term] = n;
    }
  }
  return last;
}

int operation_number(const Chain& chain, const Chain::Instruction& instruction) {
  const CellType operand =
      type_of_term(chain, instruction.terms[instruction.code == Operator::select ? 1 : 0]);
  const Operation wanted =
      representative({instruction.code, computing_type(operand), computing_type(instruction.type)});
  const Operation* first = operations.data();
  const auto number = static_cast<int>(std::find(first, first + operation_count, wanted) - first);
  if (number == operation_count) {
    fail("{} does not make {} of {}", info_of(instruction.code).name, to_string(instruction.type),
         to_string(operand));
  }
  return number;
}

}  // namespace selvage::detail::chaining
