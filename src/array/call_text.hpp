#pragma once

#include <selvage/array/movement.hpp>
#include <string>

namespace selvage::detail {

/// The arguments of an eager operation on an array with that many axes, such as ", axis 0, amount 1". Errors
/// use it to say how the calls of two ranks differ.
[[nodiscard]] std::string arguments_text(const Movement& movement, int axes);

}  // namespace selvage::detail
