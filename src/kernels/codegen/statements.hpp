// A chain as straight-line C on real numbers, with the arithmetic of cell_math.hpp. It holds no text of the
// user's.
#pragma once

#include <string>

#include "compiler/procedure/chain.hpp"

namespace selvage::detail::codegen {

/// The types and helpers that statements use, as C that is also C++. A back end adds these:
/// - `INLINE`, before it.
/// - The type `flag`, an unsigned integer of any size that holds a bool.
/// - The maths library, and `EXACT(name)` for those of its functions that are correctly rounded.
/// - `SUM(largest, is_unsure, sum, bytes, count, terms...)`, which is NaN if `HAS_NAN(largest)`, and else
/// `sum`
///   unless that is unsure. `bytes` is the size of the result.
[[nodiscard]] std::string_view arithmetic_prelude();

/// The C type of a cell in memory, or of each half of a complex one.
[[nodiscard]] std::string stored_type(CellType type);

/// `const type t<number> = expression;`, where the number is its place in the list.
struct Statement {
  std::string type;
  std::string expression = {};  ///< empty for a part of an argument
  std::vector<int> operands = {};
  bool is_scalar = false;   ///< it is the same for all cells
  bool is_serial = false;   ///< vector units cannot do it
  bool has_doubts = false;  ///< it is a `SUM`
};

struct Statements {
  explicit Statements(const Chain& chain);

  std::vector<Statement> list;
  std::vector<std::vector<int>>
      parts;  ///< for each term of the chain: one statement, or two if it is complex
};

}  // namespace selvage::detail::codegen
