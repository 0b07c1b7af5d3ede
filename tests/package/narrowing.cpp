// Only compiled. The lines that end in "warns" must give a warning, and no others.
#include <cstdint>
#include <selvage/selvage.hpp>
#include <tuple>

namespace sv = selvage;

template <class T>
struct Taking {
  KOKKOS_FUNCTION int operator()(T /*cell*/) const noexcept { return 0; }
};

struct Overloaded {
  KOKKOS_FUNCTION int operator()(int cell) const { return cell; }
  KOKKOS_FUNCTION double operator()(double cell) const { return cell; }
};

struct Generic {
  template <class T>
  KOKKOS_FUNCTION T operator()(T cell) const {
    return cell;
  }
};

struct WithDefault {
  KOKKOS_FUNCTION double operator()(double cell, int more = 1) const { return cell + more; }
};

void narrow(const sv::Value<double>& x, const sv::Value<int>& n, const sv::Value<std::int64_t>& step) {
  const auto last_is_int = KOKKOS_LAMBDA(sv::Window<double> w, int k) { return w(0) * k; };
  const auto window = sv::neighbors(x, sv::Stencil::star(1), sv::Boundary::edge());
  std::ignore = sv::map(last_is_int, window, x);               // warns
  std::ignore = sv::map(Taking<int>(), x);                     // warns
  std::ignore = sv::map(Taking<const float&>(), x);            // warns
  std::ignore = sv::map(Taking<bool>(), n);                    // warns
  std::ignore = sv::map(Taking<std::uint64_t>(), n);           // warns
  std::ignore = sv::map(Taking<float>(), n);                   // warns
  std::ignore = sv::map(Taking<int>(), step);                  // warns
  std::ignore = sv::map(Taking<Kokkos::complex<float>>(), x);  // warns
  std::ignore = sv::map(last_is_int, window, n);
}

void keep(const sv::Value<double>& x, const sv::Value<int>& n, const sv::Value<float>& f,
          const sv::Value<bool>& b) {
  std::ignore = sv::map(Taking<const double&>(), x);
  std::ignore = sv::map(Taking<double>(), n);
  std::ignore = sv::map(Taking<double>(), f);
  std::ignore = sv::map(Taking<std::int64_t>(), n);
  std::ignore = sv::map(Taking<unsigned>(), b);
  std::ignore = sv::map(Taking<Kokkos::complex<double>>(), x);
  std::ignore = sv::map(Taking<sv::Point>(), sv::position(x.grid()));
  std::ignore = sv::map(Overloaded(), x);
  std::ignore = sv::map(Generic(), x);
  std::ignore = sv::map(WithDefault(), x);
#ifndef __NVCC__
  std::ignore = sv::map([](auto cell) { return 2 * cell; }, x);
#endif
}
