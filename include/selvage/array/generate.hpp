#pragma once

#include <selvage/array/array.hpp>
#include <type_traits>

namespace selvage {

namespace detail {

/// Fills `run` consecutive cells per work item: enough on a host to hide the divisions, and one on a device.
template <class T, class Function>
struct Generator {
  static constexpr Index run = runs_on_host<ExecutionSpace> ? 1024 : 1;

  Box box;
  Index cells;
  T* data;
  Function function;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index first = item * run;
    const Index past = first + run < cells ? first + run : cells;
    Point point = box.lo;
    Index rest = first;
    for (int a = box.axes() - 1; a >= 0; rest /= box.extent(a--)) point[a] += rest % box.extent(a);
    for (Index cell = first; cell < past; ++cell) {
      data[cell] = function(static_cast<const Point&>(point));
      for (int a = box.axes() - 1; a >= 0 && ++point[a] == box.hi[a]; --a) point[a] = box.lo[a];
    }
  }
};

}  // namespace detail

/// The array whose cell at each global `Point p` is `function(p)`, which runs in a Kokkos kernel. Not
/// collective.
template <class Function>
[[nodiscard]] auto generate(const Grid& grid, const Function& function) {
  static_assert(std::is_invocable_v<const Function&, const Point&>,
                "selvage::generate: the function must take a selvage::Point");
  using T = std::decay_t<std::invoke_result_t<const Function&, const Point&>>;
  using Kernel = detail::Generator<T, Function>;
  auto x = Array<T>::uninitialized(grid);
  const Box box = grid.owned();
  Kokkos::parallel_for("selvage::generate",
                       detail::IndexRange<ExecutionSpace>(0, (box.size() + Kernel::run - 1) / Kernel::run),
                       Kernel{box, box.size(), x.data(), function});
  return x;
}

}  // namespace selvage
