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

template <class Loop, class... Arguments>
[[gnu::flatten, SELVAGE_TARGET("avx2")]] auto run_with_avx2(Arguments... arguments) {
  return Loop::run(arguments...);
}

template <class Loop, class... Arguments>
[[gnu::flatten, SELVAGE_TARGET("avx512f")]] auto run_with_avx512(Arguments... arguments) {
  return Loop::run(arguments...);
}

/// Calls `Loop::run`, as compiled for the widest vectors. It must not add a product to anything, since
/// AVX-512 could fuse the two.
template <class Loop, class... Arguments>
auto run_widest(Arguments... arguments) {
  const int bytes = widest_vector_bytes();
  return bytes == 64   ? run_with_avx512<Loop>(arguments...)
         : bytes == 32 ? run_with_avx2<Loop>(arguments...)
                       : Loop::run(arguments...);
}

}  // namespace selvage::detail
