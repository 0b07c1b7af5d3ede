#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace selvage::detail {

/// What the compiled core knows of a cell. Moving a cell needs only its size.
struct CellType {
  enum class Kind : std::uint8_t { opaque, boolean, signed_integer, unsigned_integer, floating, complex };

  std::size_t size = 0;
  Kind kind = Kind::opaque;

  /// Whether kernels can compute with it, which they cannot with opaque cells and long doubles.
  [[nodiscard]] constexpr bool is_computable() const {
    return kind != Kind::opaque && size <= (kind == Kind::complex ? 2 : 1) * sizeof(double);
  }

  /// Whether its arithmetic depends on the order.
  [[nodiscard]] constexpr bool rounds() const { return kind == Kind::floating || kind == Kind::complex; }

  friend bool operator==(const CellType&, const CellType&) = default;
};

/// NumPy's name for the type, such as "float32" or "complex128"; "12-byte cell" for an opaque one.
[[nodiscard]] std::string to_string(CellType type);

/// std::complex, Kokkos::complex and their like.
template <class T>
concept Complex = requires(const T& value) {
  requires std::is_floating_point_v<typename T::value_type>;
  requires sizeof(T) == 2 * sizeof(typename T::value_type);
  value.real();
  value.imag();
};

/// A type that may be moved as bytes. Some Kokkos versions give their complex a copy constructor of its own.
template <class T>
concept Cell = std::is_trivially_copyable_v<T> || Complex<T>;

template <class T>
constexpr CellType cell_type_of() {
  static_assert(Cell<T>, "selvage: cells are moved as bytes, so their type must be trivially copyable");
  using Kind = CellType::Kind;
  if constexpr (std::is_same_v<T, bool>) {
    return {sizeof(T), Kind::boolean};
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(std::int64_t)) {
    return {sizeof(T), std::is_signed_v<T> ? Kind::signed_integer : Kind::unsigned_integer};
  } else if constexpr (std::is_floating_point_v<T>) {
    return {sizeof(T), Kind::floating};
  } else if constexpr (Complex<T>) {
    return {sizeof(T), Kind::complex};
  } else {
    return {sizeof(T), Kind::opaque};
  }
}

}  // namespace selvage::detail
