#pragma once

#include <functional>
#include <string>

#include "kernels/copy/copy.hpp"

namespace selvage::detail::copying {

/// Launches a kernel on an instance, which is an `ExecutionSpace` or null. The slots lie in device memory.
using Launch = std::function<void(const std::string& label, const void* instance, std::byte* const* slots)>;

/// If the copy reads along one loop and writes along another, a kernel that turns tiles round in scratch
/// memory, so that both are contiguous. Otherwise it is empty. The copy is small enough for one launch.
[[nodiscard]] Launch tiled_transpose(Copy copy);

}  // namespace selvage::detail::copying
