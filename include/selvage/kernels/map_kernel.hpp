// The loops around a user's functor: the only code that is compiled for each use of `map`.
#pragma once

#include <algorithm>
#include <selvage/kernels/launch.hpp>
#include <selvage/kernels/window.hpp>
#include <string>
#include <type_traits>
#include <utility>

namespace selvage::detail {

/// One row of one argument: on the host in `planes[0]`, and on a device in the plane at `base`. A window's
/// own plane need not exist.
struct Cursor {
  std::byte* const* planes;
  std::byte* base;
  Index offset;
  const Stream* stream;

  [[nodiscard]] SELVAGE_HOST_DEVICE std::byte* cells() const {
    return (planes != nullptr ? *planes : base) + offset;
  }
};

template <class T>
struct CellArgument {
  using type = T;
  static constexpr Index cell_bytes = sizeof(T);

  template <bool Guarded>
  SELVAGE_HOST_DEVICE static T at(const Cursor& row, const Point& /*first*/, Index i) {
    // g++ vectorises a loop that tests a byte, but not one that loads a bool.
    if constexpr (std::is_same_v<T, bool>) {
      return reinterpret_cast<const unsigned char*>(row.cells())[i] != 0;
    } else {
      return reinterpret_cast<const T*>(row.cells())[i];
    }
  }
};

template <class T>
struct WindowArgument {
  using type = Window<T>;
  static constexpr Index cell_bytes = sizeof(T);

  template <bool Guarded>
  SELVAGE_HOST_DEVICE static Window<T> at(const Cursor& row, const Point& /*first*/, Index i) {
    return {row.planes, row.base, row.offset + i * static_cast<Index>(sizeof(T)), row.stream->strides,
            Guarded ? row.stream->guard : nullptr};
  }
};

struct PointArgument {
  using type = Point;
  static constexpr Index cell_bytes = 0;

  template <bool Guarded>
  SELVAGE_HOST_DEVICE static Point at(const Cursor& /*row*/, const Point& first, Index i) {
    // Indexing by a run-time axis would keep the point out of registers.
    Point point = first;
    for (int a = 0; a < max_axes; ++a) point[a] += i & -static_cast<Index>(a == first.axes() - 1);
    return point;
  }
};

/// What a functor returns: one cell, or a Kokkos::Array of them.
template <class Returned>
struct MapResults {
  using type = Returned;
  static constexpr std::size_t count = 1;
  static constexpr bool several = false;

  SELVAGE_HOST_DEVICE static type at(const Returned& value, std::size_t /*i*/) { return value; }
};

template <class T, std::size_t N>
struct MapResults<Kokkos::Array<T, N>> {
  using type = T;
  static constexpr std::size_t count = N;
  static constexpr bool several = true;

  SELVAGE_HOST_DEVICE static const T& at(const Kokkos::Array<T, N>& values, std::size_t i) {
    return values[i];
  }
};

template <class Function, class... Arguments>
using ResultsOf =
    MapResults<std::decay_t<std::invoke_result_t<const Function&, typename Arguments::type...>>>;

SELVAGE_HOST_DEVICE inline Point first_of_row(const Point& origin, Index plane, Index row) {
  Point point = origin;
  for (int a = 0; a < max_axes; ++a) {
    point[a] += (a == 0 && origin.axes() > 1 ? plane : 0) + (a > 0 && a == origin.axes() - 2 ? row : 0);
  }
  return point;
}

inline const std::string map_label = "selvage::map";

template <bool Guarded, class Function, class ArgumentNumbers, class ResultNumbers, class... Arguments>
struct MapLoop;

template <bool Guarded, class Function, std::size_t... A, std::size_t... R, class... Arguments>
struct MapLoop<Guarded, Function, std::index_sequence<A...>, std::index_sequence<R...>, Arguments...> {
  using Results = ResultsOf<Function, Arguments...>;
  static constexpr std::size_t arity = sizeof...(A);
  static constexpr std::size_t count = arity + sizeof...(R);

  template <std::size_t>
  using Out = typename Results::type;

  /// The kernel for a device. A thread with few arguments has too few reads under way to keep the memory
  /// busy, so it computes two cells, one in each half of the box.
  struct Threads {
    static constexpr bool pairs = count <= 4;

    Function function;
    Stream streams[count];  ///< each `base` is the address of the box's first cell
    Point origin;
    Dim3 second = {0, 0, 0};   ///< where the second half starts
    Dim3 overlap = {0, 0, 0};  ///< so much of it lies in the first half too

    [[nodiscard]] SELVAGE_HOST_DEVICE Cursor row_of(std::size_t s, int y, int z) const {
      return {nullptr, streams[s].base + z * streams[s].strides[0], y * streams[s].row_stride, &streams[s]};
    }

    [[nodiscard]] SELVAGE_HOST_DEVICE auto compute(int x, int y, int z) const {
      [[maybe_unused]] const Point first = first_of_row(origin, z, y);
      return function(Arguments::template at<Guarded>(row_of(A, y, z), first, x)...);
    }

    template <class Value>
    SELVAGE_HOST_DEVICE void write(const Value& value, int x, int y, int z) const {
      ((reinterpret_cast<Out<R>*>(row_of(arity + R, y, z).cells())[x] = Results::at(value, R)), ...);
    }

    SELVAGE_HOST_DEVICE void operator()(int x, int y, int z) const {
      const auto value = compute(x, y, z);
      if constexpr (pairs) {
        const auto other = compute(x + second.x, y + second.y, z + second.z);
        if (x >= overlap.x && y >= overlap.y && z >= overlap.z)
          write(other, x + second.x, y + second.y, z + second.z);
      }
      write(value, x, y, z);
    }
  };

  /// `cells` has the block's planes, rows and cells as its axes.
  static void launch(const Function& function, const Block& block, const Box& cells,
                     const ExecutionSpace& space) {
    const Point first = first_of_row(block.origin, cells.lo[0], cells.lo[1]);
    Threads kernel{function, {}, PointArgument::at<false>({}, first, cells.lo[2])};
    constexpr Index sizes[] = {Arguments::cell_bytes..., sizeof(Out<R>)...};
    for (std::size_t s = 0; s < count; ++s) {
      Stream& stream = kernel.streams[s] = block.streams[s];
      stream.base += stream.offset + cells.lo[0] * stream.strides[0] + cells.lo[1] * stream.row_stride +
                     cells.lo[2] * sizes[s];
    }
    Dim3 threads = BoxThreads(cells).threads();
    if constexpr (Threads::pairs) {
      const auto axis = std::max({&Dim3::z, &Dim3::y, &Dim3::x},
                                 [&](int Dim3::* a, int Dim3::* b) { return threads.*a < threads.*b; });
      kernel.second.*axis = threads.*axis / 2;
      kernel.overlap.*axis = threads.*axis % 2;
      threads.*axis -= kernel.second.*axis;
    }
    launch_threads(map_label, space, threads, kernel);
  }

  /// A store of a plain byte might change any object, so the loop would reload its pointers and stay scalar.
  static void store(Out<0>* to, const Out<0>& cell) {
    if constexpr (sizeof(cell) == 1) {
      enum class Byte : unsigned char {};
      *reinterpret_cast<Byte*>(to) = __builtin_bit_cast(Byte, cell);
    } else {
      *to = cell;
    }
  }

  static void run_cells(const Function& body, const Cursor* rows, const Point& first, Index start,
                        Index cells, Out<R>* __restrict... out) {
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__)
#pragma GCC ivdep
#endif
    for (Index i = 0; i < cells; ++i) {
      const auto value = body(Arguments::template at<Guarded>(rows[A], first, start + i)...);
      (store(out + start + i, Results::at(value, R)), ...);
    }
  }

  /// Works in whole cache lines of the first result, and does the two ends as lines that overlap those. That
  /// leaves no cells for a scalar loop, and most vectors aligned.
  static void run_row(const Function& body, const Cursor* rows, const Point& first, Index cells,
                      Prefetch& prefetch) {
    constexpr std::size_t size = sizeof(Out<0>);
    constexpr Index line = size <= 16 && 64 % size == 0 ? 64 / size : 1;
    const auto run = [&](Index start, Index length) {
      run_cells(body, rows, first, start, length, reinterpret_cast<Out<R>*>(rows[arity + R].cells())...);
    };
    if (line == 1 || cells < line) return run(0, cells & (line == 1 ? -1 : line - 1));
    const auto skew = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(rows[arity].cells()) % 64 / size);
    const bool aligns = skew > 0 && cells >= 4 * line;
    const Index most = prefetch.count > 0 ? std::max(prefetch.cells, line) : cells;
    Index start = 0;
    Index length = aligns ? line : std::min(cells, most);
    for (bool head = aligns;; head = false) {
      length &= -line;
      if (prefetch.count > 0 && length + line > most) prefetch.ask();
      run(start, length);
      if (start + length == cells) return;
      start = head ? skew : std::min(start + length, cells - line);
      length = std::min(cells - start, most);
    }
  }

  static Cursor cursor(const Stream& stream, Index plane, Index row) {
    if (stream.planes == nullptr) __builtin_unreachable();
    return {stream.planes + plane, nullptr, stream.offset + row * stream.row_stride, &stream};
  }

  static void run_rows(const Function& given, const Block& cells) {
    // No store can change a local copy, so what it holds stays in registers. Copying a View would count a
    // reference.
    const std::conditional_t<std::is_trivially_copyable_v<Function>, Function, const Function&> body = given;
    Block at = cells;
    for (Index plane = at.first; plane < at.past; ++plane) {
      for (Index row = 0; row < at.rows; ++row) {
        const Cursor rows[] = {cursor(at.streams[A], plane, row)...,
                               cursor(at.streams[arity + R], plane, row)...};
        run_row(body, rows, first_of_row(at.origin, plane, row), at.cells, at.prefetch);
      }
    }
  }

  [[gnu::flatten]] static void run_as_built(const Function& body, const Block& cells) {
    run_rows(body, cells);
  }

#if defined(__x86_64__) && !defined(__AVX2__)
  // This adds no fused multiply-add, so the bits are those of the portable loop.
  [[gnu::flatten, gnu::target("avx2")]] static void run_wider(const Function& body, const Block& cells) {
    run_rows(body, cells);
  }

  static void run(const Function& body, const Block& cells) {
    __builtin_cpu_supports("avx2") ? run_wider(body, cells) : run_as_built(body, cells);
  }
#else
  static void run(const Function& body, const Block& cells) { run_as_built(body, cells); }
#endif
};

template <bool Guarded, class Function, class... Arguments>
class TypedMapKernel final : public MapKernel {
 public:
  explicit TypedMapKernel(const Function& function) : function_(function) {}

  void run([[maybe_unused]] const Block& block) const override {
    if constexpr (runs_on_host<ExecutionSpace>) Loop::run(function_, block);
  }

  void launch(const Block& block, const void* instance) const override {
    for_each_launch(Box{{block.first, 0, 0}, {block.past, block.rows, block.cells}}, [&](const Box& cells) {
      Loop::launch(function_, block, cells, instance_or_default(instance));
    });
  }

  [[nodiscard]] bool is_guarded() const override { return Guarded; }

 private:
  using Loop = MapLoop<Guarded, Function, std::index_sequence_for<Arguments...>,
                       std::make_index_sequence<ResultsOf<Function, Arguments...>::count>, Arguments...>;

  Function function_;
};

}  // namespace selvage::detail
