// What the kernels of a sweep are told at each launch. Their text asks for these by name, and a rank fills
// them in.
#pragma once

#include <string>
#include <vector>

#include "compiler/procedure/sweep.hpp"

namespace selvage::detail::codegen {

struct Parameter {
  enum class Kind : std::uint8_t {
    // Addresses. Those of a store's cells are where its cell 0 would lie.
    cells,
    new_cells,  ///< of the root `id`, in its store or in the twin of that
    first_cell,
    patches,  ///< the table for the level `id`
    sites,    ///< the table for the body's kernel `id`
    totals,

    // Numbers.
    stride,  ///< in bytes
    lo,      ///< of this rank's shard of the grid `id`
    hi,
    root_lo,  ///< of the cells of the root `id` that this rank writes
    root_hi,
    step_bytes
  };

  Kind kind;
  int id = 0;  ///< a store, unless the kind says otherwise
  int axis = 0;

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

/// The kernels' one argument `a` holds the addresses, the numbers, and then the boxes of tiles. A box is its
/// number of tiles, their extent along the first axis, and for each axis its lo, its hi and its tiles.
class Parameters {
 public:
  /// A kernel's argument may take 4 KB.
  static constexpr Index most_words = 512;

  [[nodiscard]] static constexpr Index box_words(int axes) { return 2 + 3 * Index{axes}; }
  [[nodiscard]] static constexpr Index most_boxes(int axes) { return axes > 0 ? 2 * axes : 1; }

  [[nodiscard]] static constexpr Index words(std::size_t parameters, int axes) {
    return static_cast<Index>(parameters) + most_boxes(axes) * box_words(axes);
  }

  /// The text for one, which is added if it is new.
  [[nodiscard]] std::string operator()(Parameter::Kind kind, int id = 0, int axis = 0);

  /// The declaration of the argument's type, once all have been added.
  [[nodiscard]] std::string declaration(const std::string& name, int axes) const;

  /// The addresses, and then the numbers.
  [[nodiscard]] std::vector<Parameter> in_order() const;

 private:
  std::vector<Parameter> addresses_ = {{Parameter::Kind::totals}};
  std::vector<Parameter> numbers_ = {{Parameter::Kind::step_bytes}};
};

/// The key by which a kernel finds the sites of a cell. The first axis varies fastest, with a gap after each
/// column.
[[nodiscard]] Index site_key(const Shape& shape, const Point& cell);

}  // namespace selvage::detail::codegen
