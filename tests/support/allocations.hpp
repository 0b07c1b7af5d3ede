#pragma once

#include <cstdint>

namespace selvage::test {

/// How often this program has called operator new. Linking allocations.cpp makes it count.
std::int64_t allocations();

}  // namespace selvage::test
