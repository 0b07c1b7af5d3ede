// The one header that includes Kokkos, and so the place for differences between its versions.
#pragma once

#include <Kokkos_Core.hpp>
#include <selvage/geometry/indices.hpp>

namespace selvage {

/// Where arrays lie, and where the kernels on them run.
using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using MemorySpace = ExecutionSpace::memory_space;

namespace detail {

template <class T>
concept Executor = Kokkos::is_execution_space<T>::value;

template <class T>
concept KokkosView = Kokkos::is_view<T>::value;

/// Whether kernels of that space run on the host's cores.
template <class Space>
inline constexpr bool runs_on_host = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

/// Whether a kernel of that space is done when its launch returns, so that no fence is needed.
template <class Space>
inline constexpr bool finishes_at_once = runs_on_host<Space>
#ifdef KOKKOS_ENABLE_HPX
                                         && !std::is_same_v<Space, Kokkos::Experimental::HPX>
#endif
    ;

#ifdef KOKKOS_HAS_SHARED_HOST_PINNED_SPACE
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

/// Kokkos before 3.7 cannot tell.
inline bool kokkos_finalized() {
#if KOKKOS_VERSION >= 30700
  return Kokkos::is_finalized();
#else
  return false;
#endif
}

/// In a Kokkos 4 with its deprecated code, OpenMP's `concurrency()` is static. Unless it is given an
/// instance, it allocates the default one, and answers for that.
template <class Space>
int threads_of(const Space& space) {
  if constexpr (requires { Space::concurrency(space); }) {
    return Space::concurrency(space);
  } else {
    return space.concurrency();
  }
}

/// Turns an execution-space instance into the pointer that the compiled core takes.
template <class Space>
struct Instance {
  static_assert(std::is_same_v<Space, ExecutionSpace>,
                "selvage: the instance must be one of Kokkos::DefaultExecutionSpace, where arrays lie");

  static const void* of(const Space& space) { return &space; }
};

/// The arguments of a reduction's `join`.
#if KOKKOS_VERSION < 30700
template <class T>
using Joined = volatile T;
#else
template <class T>
using Joined = T;
#endif

template <class Space>
using IndexRange = Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>;

/// `T` with `Axes` stars, as a View's data type.
template <class T, int Axes>
struct Starred {
  using type = typename Starred<T, Axes - 1>::type*;
};

template <class T>
struct Starred<T, 0> {
  using type = T;
};

}  // namespace detail

/// A dense, row-major view of one rank's cells.
template <class T, int Axes>
using View = Kokkos::View<typename detail::Starred<T, Axes>::type, Kokkos::LayoutRight, MemorySpace>;

}  // namespace selvage
