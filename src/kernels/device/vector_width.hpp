// The host's vector instructions, which are chosen at run time.
#pragma once

#include "base/thresholds.hpp"

#if defined(__x86_64__)
#define SELVAGE_TARGET(name) gnu::target(name)
#else
#define SELVAGE_TARGET(name)
#endif

namespace selvage::detail {

/// 64 where `SELVAGE_TARGET("avx512f")` may run, 32 where `SELVAGE_TARGET("avx2")` may, and otherwise 16.
[[nodiscard]] inline int widest_vector_bytes() {
#if defined(__x86_64__)
  if (thresholds.vector_bytes >= 64 && __builtin_cpu_supports("avx512f")) return 64;
  if (thresholds.vector_bytes >= 32 && __builtin_cpu_supports("avx2")) return 32;
#endif
  return 16;
}

}  // namespace selvage::detail
