#pragma once

#include <algorithm>
#include <memory>
#include <selvage/array/any_array.hpp>
#include <selvage/kernels/spaces.hpp>
#include <utility>
#include <vector>

namespace selvage {

namespace detail {

/// Cells held by a View, so that the views cut from it share their ownership. Unused axes come first.
template <class T>
struct TypedStorage final : Storage {
  View<T, max_axes> cells;

  static std::unique_ptr<Storage> allocate(const Shape& extents, std::size_t /*cell_size*/) {
    std::size_t n[max_axes] = {1, 1, 1, 1, 1, 1};
    std::copy(extents.begin(), extents.end(), n + (max_axes - extents.axes()));
    auto storage = std::make_unique<TypedStorage>();
    storage->cells =
        View<T, max_axes>(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("selvage::Array")),
                          n[0], n[1], n[2], n[3], n[4], n[5]);
    storage->data = reinterpret_cast<std::byte*>(storage->cells.data());
    return storage;
  }
};

template <bool Whole>
auto whole_or_first() {
  if constexpr (Whole) {
    return Kokkos::ALL;
  } else {
    return 0;
  }
}

template <int Axes, class Cells, int... A>
auto last_axes(const Cells& cells, std::integer_sequence<int, A...> /*axes*/) {
  return Kokkos::subview(cells, whole_or_first<(A >= max_axes - Axes)>()...);
}

}  // namespace detail

/// An array sharded over a grid. It is a shared handle, as a Kokkos::View is, and its storage never moves.
template <class T>
class Array : public detail::AnyArray {
 public:
  using value_type = T;

  /// A handle to no array, to be assigned later.
  Array() = default;

  /// Zeroed. Not collective.
  explicit Array(const Grid& grid) : Array(uninitialized(grid)) { zero(); }

  explicit Array(AnyArray array) : AnyArray(std::move(array)) {}

  template <class U>
    requires(!std::is_same_v<U, T>)
  explicit Array(const Array<U>&) = delete;  // a handle cannot convert cells: use cast<T>(array)

  /// An array whose cells are unspecified until they are written. Not collective.
  [[nodiscard]] static Array uninitialized(const Grid& grid) {
    return Array(AnyArray(grid, detail::cell_type_of<T>(), detail::TypedStorage<T>::allocate));
  }

  /// This rank's cells, dense and row-major, in `MemorySpace`.
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(storage().data); }

  /// The value of an array with no axes. Not collective.
  [[nodiscard]] T item() const {
    detail::require_axes("item", *this, 0);
    T value{};
    read_on_host(
        [&](const std::byte* cell) { std::copy_n(cell, sizeof(T), reinterpret_cast<std::byte*>(&value)); });
    return value;
  }
};

/// This rank's cells, indexed from 0. The view keeps them alive, and always shows their current values.
template <int Axes, class T>
[[nodiscard]] View<T, Axes> view(const Array<T>& x) {
  static_assert(Axes >= 0 && Axes <= max_axes, "selvage::view: an array has 0 to 6 axes");
  detail::require_axes("view", x, Axes);
  const auto& cells = static_cast<const detail::TypedStorage<T>&>(x.storage()).cells;
  return detail::last_axes<Axes>(cells, std::make_integer_sequence<int, max_axes>());
}

/// Collective. An array with no axes, for state such as the time. Every rank holds the cell, and must give
/// the same.
template <detail::Cell T>
[[nodiscard]] Array<T> scalar(MPI_Comm comm, const T& cell) {
  auto x = Array<T>::uninitialized(Grid(comm, Shape{}));
  detail::scatter(x, &cell, 1);
  return x;
}

/// Collective. The array with the given row-major values, which every rank holds.
template <class T>
[[nodiscard]] Array<T> scatter(const Grid& grid, const std::vector<T>& values) {
  auto x = Array<T>::uninitialized(grid);
  if constexpr (std::is_same_v<T, bool>) {
    detail::scatter(x, std::vector<char>(values.begin(), values.end()).data(), values.size());
  } else {
    detail::scatter(x, values.data(), values.size());
  }
  return x;
}

/// Collective. The whole array, row-major, on every rank.
template <class T>
[[nodiscard]] std::vector<T> gather(const Array<T>& x) {
  std::vector<std::conditional_t<std::is_same_v<T, bool>, char, T>> values;
  detail::gather(x, [&](std::size_t cells) {
    values.resize(cells);
    return values.data();
  });
  if constexpr (std::is_same_v<T, bool>) {
    return {values.begin(), values.end()};
  } else {
    return values;
  }
}

}  // namespace selvage
