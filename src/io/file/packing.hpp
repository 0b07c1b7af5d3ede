#pragma once

#include <cstddef>
#include <limits>
#include <selvage/geometry/cell_type.hpp>
#include <vector>

#include "io/file/variable.hpp"

namespace selvage::detail::io {

/// What netCDF's attribute conventions say a variable's stored numbers mean. netCDF-C leaves them to its
/// users.
class Packing {
 public:
  /// With `default_fill`, a variable that names no fill value has netCDF's own for its type.
  Packing(const Variable& variable, bool default_fill);

  /// Turns stored numbers, held exactly in cells of the floating type `exact`, into their values. That type
  /// is `type`, and then the two lists may be one, or else it is long double and `type` is double.
  void unpack(CellType exact, const std::byte* stored, CellType type, std::byte* cells,
              std::size_t count) const;

 private:
  struct Interval {
    long double low = -std::numeric_limits<long double>::infinity();
    long double high = std::numeric_limits<long double>::infinity();
  };

  /// An attribute's numbers as cells of the variable would hold them; none if it is absent.
  [[nodiscard]] std::vector<long double> as_stored(const Variable& variable, const char* name) const;

  /// Applies `valid_min`, `valid_max` or `valid_range`.
  void restrict_to(const Variable& variable, const char* name, bool low, bool high);

  template <class Exact, class Real>
  void unpack(const std::byte* from, std::byte* to, std::size_t count) const;

  bool scaled_ = false;
  double scale_ = 1;
  double offset_ = 0;
  long double wrap_ = 0;  ///< what turns a negative stored number into the unsigned one that it stands for
  std::vector<long double> missing_;
  Interval valid_stored_;
  Interval valid_values_;
};

}  // namespace selvage::detail::io
