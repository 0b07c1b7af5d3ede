#pragma once

#include <cstdint>
#include <functional>

namespace bench {

/// The most bytes from operator new that `work` holds at one time, on this thread.
[[nodiscard]] std::int64_t peak_heap_bytes(const std::function<void()>& work);

}  // namespace bench
