#pragma once

#include <selvage/kernels/spaces.hpp>
#include <string>

namespace selvage::detail {

/// Calls `body(i)` for `0 <= i < threads` in one kernel, on `*instance`, which is an `ExecutionSpace`, or on
/// the default one for null.
template <class Body>
void launch_on(const void* instance, const std::string& label, Index threads, const Body& body) {
  const auto* given = static_cast<const ExecutionSpace*>(instance);
  Kokkos::parallel_for(
      label, IndexRange<ExecutionSpace>(given != nullptr ? *given : ExecutionSpace(), 0, threads), body);
}

}  // namespace selvage::detail
