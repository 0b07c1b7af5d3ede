// A machine for floating arithmetic. Its accumulator is a tile of cells that stays in vector registers from
// one step to the next, so that a run of operators loads each operand once and stores only the result.
#pragma once

#include "kernels/interpreter/chain_operations.hpp"

namespace selvage::detail::chaining {

/// Where a chain's terms lie, for the few rows that are being worked on.
struct Frame {
  static constexpr int max_rows = 8;

  std::byte* rows[max_terms][max_rows];
  alignas(largest_cell) std::byte scalars[max_terms][largest_cell];
};

/// A program is a `load`, any other steps, and a `store` into a term that overlaps no other.
struct AccumulatorStep {
  /// What becomes of the accumulator. A `_from` or `_into` form has it as the second operand. The other
  /// operand is term `a`, scalar `a`, scalar `a` times term `b`, or the product of the two terms.
  enum class Code : std::uint8_t {
    add,
    subtract,
    subtract_from,
    multiply,
    divide,
    divide_into,
    add_scalar,
    subtract_scalar,
    subtract_from_scalar,
    multiply_scalar,
    divide_scalar,
    divide_into_scalar,
    add_scaled,
    subtract_scaled,
    subtract_from_scaled,
    add_product,
    subtract_product,
    subtract_from_product,
    negate,
    load,
    store
  };

  Code code = Code::store;
  std::uint8_t a = 0;
  std::uint8_t b = 0;
};

/// The machine for one type and one width of vector.
class Accumulator {
 public:
  /// Runs a program on the cells from `first` up to `past` of some rows, a whole number of tiles wide.
  using Strip = void (*)(const AccumulatorStep* program, const Frame& frame, int rows, Index first,
                         Index past);

  struct Tile {
    Index width;
    int height;
    bool is_one_vector;
    int size_bits;  ///< the logarithm of a cell's size
    Strip strip;    ///< for at least `height` rows
    Strip row_by_row;
  };

  /// For floats or doubles.
  [[nodiscard]] static const Accumulator& of(std::size_t cell_size, int vector_bytes);

  /// `tiles` get narrower, down to one cell.
  explicit constexpr Accumulator(const Tile* tiles) : tiles_(tiles), vector_(tiles) {
    while (!vector_->is_one_vector) ++vector_;
  }

  void run(const AccumulatorStep* program, const Frame& frame, int rows, Index cells) const;

 private:
  /// Does the first vector of each row, and returns the first cell from which the result's vectors are
  /// aligned.
  [[nodiscard]] Index align(const AccumulatorStep* program, const Frame& frame, int rows) const;

  const Tile* tiles_;
  const Tile* vector_;  ///< the widest of one vector
};

}  // namespace selvage::detail::chaining
