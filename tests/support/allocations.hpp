#pragma once

#include <cstdint>

namespace selvage::test {

/// How often this program has called operator new. Linking allocations.cpp makes it count.
std::int64_t allocations();

/// The memory that operator new has given, and that has not been deleted.
std::int64_t live_bytes();
std::int64_t live_blocks();

}  // namespace selvage::test
