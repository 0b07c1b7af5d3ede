// From a variable to an array.
#pragma once

#include <optional>
#include <selvage/array/any_array.hpp>
#include <selvage/io/any_file.hpp>

#include "io/file/packing.hpp"
#include "io/file/variable.hpp"

namespace selvage::detail::io {

/// Collective. Fills `into` with the stored bytes of the cells from `origin` on.
void read_bytes(const Variable& variable, const Extents& origin, const AnyArray& into,
                const Progress& progress);

/// A read of a variable as cells of some type. The constructor throws if that type could lose anything.
class Reading {
 public:
  Reading(Variable variable, CellType type, const ReadOptions& options);

  /// The shape of the array that it gives.
  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// Collective.
  void fill(const AnyArray& into) const;

 private:
  Variable variable_;
  Shape shape_;
  Extents origin_;
  CellType exact_type_;  ///< holds the stored values; it is the array's own unless unpacking rounds them
  Handle memory_type_;
  std::optional<Packing> packing_;
};

}  // namespace selvage::detail::io
