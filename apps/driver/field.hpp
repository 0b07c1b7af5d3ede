#pragma once

#include <cstdint>
#include <selvage/array/array.hpp>
#include <variant>

namespace selvage::driver {

/// An array that the driver can save and draw. For another cell type, add it to this list.
using AnyField = std::variant<Array<double>, Array<std::uint8_t>>;

[[nodiscard]] inline Grid grid_of(const AnyField& field) {
  return std::visit([](const auto& x) { return x.grid(); }, field);
}

[[nodiscard]] inline std::size_t cell_size_of(const AnyField& field) {
  return std::visit([](const auto& x) { return sizeof(*x.data()); }, field);
}

/// This rank's cells as a flat view of bytes, whatever the number of axes.
template <class T>
[[nodiscard]] Kokkos::View<char*, MemorySpace> bytes_of(const Array<T>& x) {
  return Kokkos::View<char*, MemorySpace>(reinterpret_cast<char*>(x.data()),
                                          x.grid().owned().size() * sizeof(T));
}

/// The same bytes in host memory. They are a copy only if the array lies on a device.
template <class T>
[[nodiscard]] auto host_bytes_of(const Array<T>& x) {
  Kokkos::fence();
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), bytes_of(x));
}

}  // namespace selvage::driver
