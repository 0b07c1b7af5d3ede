#pragma once

#include <selvage/exchange/field.hpp>
#include <selvage/geometry/range.hpp>
#include <span>

namespace selvage::detail::bindings {

/// A multi-slice if it has `ranges`. Otherwise result i is the shift by `amount + left - i`.
struct FieldMovement {
  const char* call = nullptr;
  Index axis = 0;
  Index left = 0;
  Index right = 0;
  Index amount = 0;
  Boundary boundary = {};
  std::optional<Ranges> ranges = {};
};

/// Collective. One exchange from the owned cells of the first field to those of the others.
void move_fields(const FieldMovement& movement, std::span<const Field> fields);

}  // namespace selvage::detail::bindings
