#pragma once

#include <algorithm>
#include <limits>
#include <selvage/geometry/box.hpp>
#include <selvage/kernels/launch.hpp>
#include <string>
#include <type_traits>
#include <utility>

namespace selvage {

namespace detail {

[[noreturn]] void refuse_arity(int arity, const Box& box);

/// A class, because nvcc folds a simpler spelling to `Index` and then has no pack to expand.
template <std::size_t Axis>
struct IndexOn {
  using type = Index;
};

template <class Function, std::size_t... A>
constexpr bool takes_indices(std::index_sequence<A...> /*axes*/) {
  return std::is_invocable_v<const Function&, typename IndexOn<A>::type...>;
}

/// The number of indices that a function takes, or -1.
template <class Function, int Arity = 0>
constexpr int arity_of() {
  if constexpr (Arity > max_axes) {
    return -1;
  } else if constexpr (takes_indices<Function>(std::make_index_sequence<Arity>())) {
    return Arity;
  } else {
    return arity_of<Function, Arity + 1>();
  }
}

/// One thread for each cell. With `Left`, `threads` are those of the box with its axes reversed.
template <int Axes, bool Left, class Function>
struct CellLoop {
  BoxThreads threads;
  Function function;

  template <std::size_t... A>
  SELVAGE_HOST_DEVICE void call([[maybe_unused]] const Point& cell,
                                std::index_sequence<A...> /*axes*/) const {
    function(cell[Left ? Axes - 1 - A : A]...);
  }

  SELVAGE_HOST_DEVICE void operator()(int x, int y, int z) const {
    call(threads.cell(Axes, x, y, z), std::make_index_sequence<Axes>());
  }
};

template <int Axes, bool Left, class Space, class Function>
void for_each_by_threads(const std::string& label, const Space& space, Box box, const Function& function) {
  if constexpr (Left) {
    std::reverse(box.lo.begin(), box.lo.end());
    std::reverse(box.hi.begin(), box.hi.end());
  }
  for_each_launch(box, [&](const Box& part) {
    const BoxThreads threads(part);
    launch_threads(label, space, threads.threads(), CellLoop<Axes, Left, Function>{threads, function});
  });
}

/// One item per thread, each an even share of the cells, as rows with a plain loop. The first axis is the
/// innermost if `Left`, or else the last.
template <int Axes, bool Left, class Function, class Integer>
struct RowLoop {
  Box cells_to_visit;
  Function given;
  Index items;

  /// The axis that is `depth` loops out from the innermost.
  static constexpr int axis(int depth) { return Left ? depth : Axes - 1 - depth; }

  template <std::size_t... A>
  void run(Index first, Index cells, std::index_sequence<A...> /*axes*/) const {
    constexpr int inner = axis(0);
    // No store can change a local copy, so the views' pointers and strides stay in registers.
    const Function function = given;
    const Box box = cells_to_visit;
    Integer at[Axes];
    for (int depth = 0; depth < Axes; first /= box.extent(axis(depth++)))
      at[axis(depth)] = static_cast<Integer>(box.lo[axis(depth)] + first % box.extent(axis(depth)));
    while (cells > 0) {
      const Integer start = at[inner];
      const auto end = static_cast<Integer>(cells < box.hi[inner] - start ? start + cells : box.hi[inner]);
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__)
#pragma GCC ivdep
#endif
      for (Integer i = start; i < end; ++i) function((A == inner ? i : at[A])...);
      cells -= end - start;
      at[inner] = static_cast<Integer>(box.lo[inner]);
      for (int depth = 1; depth < Axes && ++at[axis(depth)] == box.hi[axis(depth)]; ++depth) {
        at[axis(depth)] = static_cast<Integer>(box.lo[axis(depth)]);
      }
    }
  }

  void operator()(Index item) const {
    const Index share = cells_to_visit.size() / items;
    const Index rest = cells_to_visit.size() % items;
    run(item * share + (item < rest ? item : rest), share + (item < rest ? 1 : 0),
        std::make_index_sequence<Axes>());
  }
};

inline bool fits_int(const Box& box) {
  constexpr Index limit = std::numeric_limits<int>::max() / 2;
  for (int a = 0; a < box.axes(); ++a) {
    if (box.lo[a] < -limit || box.hi[a] > limit) return false;
  }
  return true;
}

inline const std::string for_each_label = "selvage::for_each";

}  // namespace detail

/// Calls `function(i, j, ...)`, with one index per axis, for every cell of `box`, in a Kokkos kernel on
/// `space`. The calls may run in any order, and at once.
///
/// On a CPU the innermost loop is a plain one that compilers vectorise. On a GPU each thread has one cell.
/// The last argument is the layout of the views that are touched, `Kokkos::LayoutRight()` or
/// `Kokkos::LayoutLeft()`, and sets which axis is innermost. By default it is that of a default View in
/// `space`.
template <detail::Executor Space, class Function, class Layout = typename Space::array_layout>
void for_each(const std::string& label, const Space& space, const Box& box, const Function& function,
              const Layout& /*layout*/ = Layout()) {
  constexpr int axes = detail::arity_of<Function>();
  static_assert(axes >= 0,
                "selvage::for_each: the function must be const-callable with one integer per axis");
  constexpr bool left = std::is_same_v<Layout, Kokkos::LayoutLeft>;
  static_assert(left || std::is_same_v<Layout, Kokkos::LayoutRight>,
                "selvage::for_each: the layout must be Kokkos::LayoutRight or Kokkos::LayoutLeft");
  if (box.axes() != axes || box.hi.axes() != axes) detail::refuse_arity(axes, box);
  if (box.empty()) return;

  if constexpr (detail::runs_on_host<Space> && axes > 0) {
    using Policy = detail::IndexRange<Space>;
    const Index items = detail::threads_of(space);
    // A function that takes ints vectorises only if the loop counts in ints, while one that takes more does
    // anyway.
    if (detail::fits_int(box)) {
      Kokkos::parallel_for(label, Policy(space, 0, items),
                           detail::RowLoop<axes, left, Function, int>{box, function, items});
    } else {
      Kokkos::parallel_for(label, Policy(space, 0, items),
                           detail::RowLoop<axes, left, Function, Index>{box, function, items});
    }
  } else {
    detail::for_each_by_threads<axes, left>(label, space, box, function);
  }
}

template <detail::Executor Space, class Function, class... Layout>
void for_each(const Space& space, const Box& box, const Function& function, const Layout&... layout) {
  selvage::for_each(detail::for_each_label, space, box, function, layout...);
}

template <class Function, class... Layout>
void for_each(const std::string& label, const Box& box, const Function& function, const Layout&... layout) {
  selvage::for_each(label, ExecutionSpace(), box, function, layout...);
}

template <class Function, class... Layout>
void for_each(const Box& box, const Function& function, const Layout&... layout) {
  selvage::for_each(detail::for_each_label, ExecutionSpace(), box, function, layout...);
}

}  // namespace selvage
