// The functors of the random programs. Each takes the library's windows and the interpreter's alike.
#pragma once

#include <selvage/array/map.hpp>

#include "array/plans/array_meanings.hpp"

namespace selvage::test {

/// A window into one of the interpreter's arrays.
template <class T>
struct DenseWindow {
  const Dense<T>& x;
  const Walls& walls;
  Ints center;

  T operator()(const Point& offset) const {
    Ints index = center;
    for (int a = 0; a < offset.axes(); ++a) index[a] += offset[a];
    return padded_at(x, index, walls);
  }

  template <std::integral... Offsets>
  T operator()(Offsets... offsets) const {
    return (*this)(Point{offsets...});
  }
};

/// Depends on both cells and on their order, and stays in range: an int wraps, and a double shrinks.
template <class T>
KOKKOS_FUNCTION T stirred(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(3U * static_cast<unsigned>(a) + static_cast<unsigned>(b));
  } else {
    return 0.7 * a + 0.3 * b;
  }
}

/// Reads a window at each of a list of offsets.
template <class T>
struct Taps {
  static constexpr int capacity = 27;

  int axes = 0;
  int count = 0;
  std::int16_t offsets[capacity][max_axes] = {};

  template <class Cells>
  KOKKOS_FUNCTION T operator()(const Cells& w) const {
    T total = 0;
    for (int i = 0; i < count; ++i) total = stirred(total, read(w, offsets[i]));
    return total;
  }

  // The interpreter's windows are for the host alone.
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
  template <class Cells>
  KOKKOS_FUNCTION T read(const Cells& w, const std::int16_t* at) const {
    if (axes == 1) return w(at[0]);
    if (axes == 2) return w(at[0], at[1]);
    if (axes == 3) return w(at[0], at[1], at[2]);
    Point offset;
    for (int a = 0; a < axes; ++a) offset.push_back(at[a]);
    return w(offset);
  }
};

template <class T>
struct Located {
  KOKKOS_FUNCTION T operator()(const Point& point, T cell) const {
    for (int a = 0; a < point.axes(); ++a) cell = stirred(cell, static_cast<T>(point[a]));
    return cell;
  }
};

/// Three results from cells of two types. What it holds tells two functors of this type apart.
template <class T>
struct Blend {
  T bias;

  KOKKOS_FUNCTION Kokkos::Array<T, 3> operator()(T a, T b, int c) const {
    return {{stirred(a, b), stirred(b, bias), stirred(a, static_cast<T>(c % 7))}};
  }
};

/// Two results from every kind of argument.
template <class T>
struct Coupling {
  Taps<T> first;
  Taps<T> second;

  template <class Cells>
  KOKKOS_FUNCTION Kokkos::Array<T, 2> operator()(const Cells& u, T cell, const Cells& v,
                                                 const Point& at) const {
    const T a = first(u);
    const T b = second(v);
    return {{stirred(stirred(a, b), cell), stirred(b, Located<T>()(at, a))}};
  }
};

}  // namespace selvage::test
