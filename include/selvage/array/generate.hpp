#pragma once

#include <selvage/array/array.hpp>
#include <selvage/kernels/launch.hpp>
#include <type_traits>

namespace selvage {

namespace detail {

inline const std::string generate_label = "selvage::generate";

/// For the host. Each work item fills enough consecutive cells to hide its divisions.
template <class T, class Function>
struct Generator {
  static constexpr Index run = 1024;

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

/// For a device. `data` holds the cells of a box that the threads cover.
template <class T, class Function>
struct GenerateCell {
  BoxThreads threads;
  Dim3 extents;
  int axes;
  T* data;
  Function function;

  KOKKOS_FUNCTION void operator()(int x, int y, int z) const {
    const Point point = threads.cell(axes, x, y, z);
    data[(z * extents.y + y) * extents.x + x] = function(point);
  }
};

template <class T, class Function>
void generate_by_threads(const Box& box, T* data, const Function& function) {
  for_each_launch(box, [&](const Box& part) {
    const BoxThreads threads(part);
    launch_threads(generate_label, ExecutionSpace(), threads.threads(),
                   GenerateCell<T, Function>{threads, threads.threads(), box.axes(), data, function});
    data += part.size();
  });
}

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
  if constexpr (detail::runs_on_host<ExecutionSpace>) {
    Kokkos::parallel_for(detail::generate_label,
                         detail::IndexRange<ExecutionSpace>(0, (box.size() + Kernel::run - 1) / Kernel::run),
                         Kernel{box, box.size(), x.data(), function});
  } else {
    detail::generate_by_threads(box, x.data(), function);
  }
  return x;
}

}  // namespace selvage
