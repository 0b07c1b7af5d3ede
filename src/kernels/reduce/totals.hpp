// The running totals of reductions, shared by the host's kernels and the device's. A total starts as the
// identity, takes in cells and partial results, and then saves a partial result or gives the final one.
#pragma once

#include "kernels/reduce/exact_sum.hpp"

namespace selvage::detail::reducing {

/// A total that is one cell.
template <class T, Operator Code>
class PlainTotal {
 public:
  using Cell = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
  using Partial = Cell;

  SELVAGE_HOST_DEVICE static Cell identity() {
    if constexpr (cell_math::IsComplex<T>) {
      return {1, 0};
    } else if constexpr (Code == Operator::multiply) {
      return 1;
    } else if constexpr (std::is_floating_point_v<T>) {
      return Code == Operator::add       ? -T{0}
             : Code == Operator::minimum ? cell_math::infinity<T>
                                         : -cell_math::infinity<T>;
    } else {
      return Code == Operator::add       ? T{0}
             : Code == Operator::minimum ? cell_math::highest<T>
                                         : cell_math::lowest<T>;
    }
  }

  SELVAGE_HOST_DEVICE static Cell combined(Cell a, Cell b) {
    if constexpr (std::is_floating_point_v<T> && Code == Operator::minimum) {
      return either_smaller(a, b);
    } else if constexpr (std::is_floating_point_v<T> && Code == Operator::maximum) {
      return -either_smaller(-a, -b);
    } else {
      return cell_math::computed<Code>(a, b);
    }
  }

  /// Which NaN comes out of arithmetic depends on the order, so all become one.
  SELVAGE_HOST_DEVICE static Cell settled(Cell total) {
    if constexpr (cell_math::IsComplex<T>) {
      using Part = PlainTotal<typename T::Part, Code>;
      return {Part::settled(total.real), Part::settled(total.imag)};
    } else if constexpr (std::is_floating_point_v<T>) {
      return std::isnan(total) ? cell_math::quiet_nan<T> : total;
    } else {
      return total;
    }
  }

  SELVAGE_HOST_DEVICE void merge(const Partial& other) { total_ = combined(total_, other); }
  SELVAGE_HOST_DEVICE void save(Partial& to) const { to = total_; }
  [[nodiscard]] SELVAGE_HOST_DEVICE Cell result() const { return settled(total_); }

 private:
  /// The two choices differ only for zeros and NaNs, and their bits together are then -0 or a NaN.
  SELVAGE_HOST_DEVICE static Cell either_smaller(Cell a, Cell b) {
    using cell_math::same_bits;
    using Bits = cell_math::BitsOf<T>;
    return same_bits<T>(same_bits<Bits>(a < b ? a : b) | same_bits<Bits>(b < a ? b : a));
  }

  Cell total_ = identity();
};

/// Which total a reduction keeps.
struct TotalKind {
  Operator code = Operator::add;
  Number number = Number::u8;
  bool is_boolean = false;
  bool is_complex = false;  ///< for products alone
  bool is_exact = false;
};

/// The parts of a complex sum are totals of their own.
[[nodiscard]] inline TotalKind total_kind(const Reduction& reduction) {
  const bool is_sum = reduction.code == Operator::add;
  return {.code = reduction.code,
          .number = real_number_of(reduction.type).value(),
          .is_boolean = reduction.type.kind == CellType::Kind::boolean,
          .is_complex = reduction.type.kind == CellType::Kind::complex && !is_sum,
          .is_exact = is_sum && reduction.exact && reduction.type.rounds()};
}

template <class Total>
using TotalTag = std::type_identity<Total>;

template <class T, class Visit>
void with_total_of(const TotalKind& kind, const Visit& visit) {
  using enum Operator;
  if (kind.code == minimum) return visit(TotalTag<PlainTotal<T, minimum>>{});
  if (kind.code == maximum) return visit(TotalTag<PlainTotal<T, maximum>>{});
  if constexpr (std::is_floating_point_v<T>) {
    if (kind.is_exact) return visit(TotalTag<ExactSum<T>>{});
    if (kind.is_complex) return visit(TotalTag<PlainTotal<ComplexCell<T>, multiply>>{});
    return kind.code == add ? visit(TotalTag<PlainTotal<T, add>>{})
                            : visit(TotalTag<PlainTotal<T, multiply>>{});
  } else if constexpr (!std::is_same_v<T, bool>) {
    using Wrapping = std::make_unsigned_t<T>;
    return kind.code == add ? visit(TotalTag<PlainTotal<Wrapping, add>>{})
                            : visit(TotalTag<PlainTotal<Wrapping, multiply>>{});
  }
}

/// Calls `visit` with the tag of that total.
template <class Visit>
void with_total(const TotalKind& kind, const Visit& visit) {
  if (kind.is_boolean) return with_total_of<bool>(kind, visit);
  with_number(kind.number, [&]<class T>(T /*number*/) { with_total_of<T>(kind, visit); });
}

}  // namespace selvage::detail::reducing
