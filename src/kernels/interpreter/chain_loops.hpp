#pragma once

#include <cstddef>
#include <selvage/geometry/indices.hpp>

namespace selvage::detail::chaining {

/// One operation on some rows of one length. The result overlaps no operand.
using OperationLoop = void (*)(std::byte* const* to, std::byte* const* a, std::byte* const* b,
                               std::byte* const* c, int rows, Index cells);

[[nodiscard]] OperationLoop operation_loop(int number, int vector_bytes);

}  // namespace selvage::detail::chaining
