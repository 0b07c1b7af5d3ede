#pragma once

#include <cstddef>
#include <limits>
#include <selvage/geometry/cell_type.hpp>
#include <vector>

#include "io/file/dataset.hpp"

namespace selvage::detail::io {

/// What netCDF's attribute conventions say a dataset's stored numbers mean.
class Packing {
 public:
  explicit Packing(const Dataset& dataset);

  /// Turns stored numbers, held exactly in cells of a floating type, into their values.
  void unpack(CellType type, std::byte* cells, std::size_t count) const;

 private:
  struct Interval {
    long double low = -std::numeric_limits<long double>::infinity();
    long double high = std::numeric_limits<long double>::infinity();
  };

  /// An attribute's numbers as cells of the dataset would hold them; none if it is absent.
  [[nodiscard]] std::vector<long double> as_stored(const Dataset& dataset, const char* name) const;

  /// Applies `valid_min`, `valid_max` or `valid_range`.
  void restrict_to(const Dataset& dataset, const char* name, bool low, bool high);

  template <class Real>
  void unpack(Real* cells, std::size_t count) const;

  bool scaled_ = false;
  double scale_ = 1;
  double offset_ = 0;
  long double wrap_ = 0;  ///< what turns a negative stored number into the unsigned one that it stands for
  std::vector<long double> missing_;
  Interval valid_stored_;
  Interval valid_values_;
};

}  // namespace selvage::detail::io
