#pragma once

#include <cstddef>
#include <selvage/array/any_array.hpp>
#include <selvage/exchange/field.hpp>
#include <selvage/geometry/boundary.hpp>
#include <selvage/geometry/range.hpp>
#include <selvage/geometry/stencil.hpp>
#include <selvage/planner/operator.hpp>
#include <span>
#include <vector>

namespace selvage::detail {

/// The arguments of an operation on arrays or values. Each kind reads the members that its function takes.
struct Movement {
  enum class Kind {
    copy,
    rotate,
    multi_rotate,
    shift,
    slice,
    multi_slice,
    update_slice,
    transpose,
    reshape,
    expand_dims,
    squeeze,
    broadcast,
    reduce_axis,
    reduce_all,
    pad,
    flip,
    concatenate,
    stack,
    take,
    add_at,
    slice_at,
    apply
  };

  Kind kind = Kind::copy;
  Index axis = 0;
  Index amount = 0;
  Index left = 0;
  Index right = 0;
  const Ranges* ranges = nullptr;
  const Boundaries* boundaries = nullptr;

  /// The numbers of the results of a multi-op that are wanted, or none for all. The others cost nothing.
  std::span<const Index> keep = {};

  const Shape* numbers = nullptr;  ///< a shape or a permutation
  const Grid* grid = nullptr;
  Operator code = Operator::add;
  const Widths* widths = nullptr;
  const std::vector<Point>* points = nullptr;

  /// Two operands are given in the order in which they were written, and used in the other.
  bool swapped = false;

  /// The cell type of an operator's result, and how to allocate an array of it.
  CellType type = {};
  Allocator allocator = nullptr;

  const char* call = nullptr;  ///< the name for errors, if it is not that of the kind
};

/// A caller's contiguous arrays of any one type.
class ArrayList {
 public:
  template <class Item>
  ArrayList(const Item* items, std::size_t size)
      : items_(items), size_(size), at_([](const void* list, std::size_t i) -> const AnyArray& {
          return static_cast<const Item*>(list)[i];
        }) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  const AnyArray& operator[](std::size_t i) const { return at_(items_, i); }

 private:
  const void* items_;
  std::size_t size_;
  const AnyArray& (*at_)(const void*, std::size_t);
};

/// Collective. Runs the operation into new arrays.
[[nodiscard]] std::vector<AnyArray> perform(const Movement& movement, std::span<const AnyArray> operands);

/// An array with no axes, on the communicator of `beside`.
[[nodiscard]] AnyArray scalar_beside(const AnyArray& beside, CellType type, const void* cell);

/// Collective. Runs it into existing arrays on any grids. A repeated call allocates nothing.
void run(const Movement& movement, const AnyArray& x, ArrayList results);

/// Collective. The same, between the owned cells of fields.
void run(const Movement& movement, const Field& x, std::span<const Field> results);

/// Collective. Copies the owned cells of `field` to `array`, or the reverse.
void run_copy(const Field& field, const AnyArray& array, bool to_array);

}  // namespace selvage::detail
