// The arguments of eager operations in words, for errors that say how two ranks' calls differ.
#pragma once

#include <selvage/array/movement.hpp>
#include <string>

namespace selvage::detail {

/// "float64 cells of a 32x48 grid on 2x1 ranks"
[[nodiscard]] std::string array_text(const AnyArray& x);

/// That, and then the others: ", axis 0, amount 1".
[[nodiscard]] std::string arguments_text(const Movement& movement, const AnyArray& x);

}  // namespace selvage::detail
