#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <selvage/geometry/cell_type.hpp>
#include <vector>

namespace selvage::detail {

/// One value of any cell type, kept bit for bit.
class Scalar {
 public:
  Scalar() = default;
  Scalar(CellType type, const void* value);

  /// Writes the value as a cell of `type`. It may be rounded to a floating type; any other loss is an error
  /// in `call`. A value that is not a number fits only a cell of its own size, and 0 fits every cell.
  void write(const char* call, CellType type, std::byte* cell) const;

 private:
  [[nodiscard]] const std::byte* data() const { return large_ ? large_->data() : small_.data(); }

  CellType type_;
  std::array<std::byte, 32> small_ = {};
  std::shared_ptr<const std::vector<std::byte>> large_;
};

}  // namespace selvage::detail
