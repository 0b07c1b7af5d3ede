#pragma once

#include <array>
#include <memory>
#include <selvage/array/narrowing.hpp>
#include <selvage/array/program.hpp>
#include <selvage/kernels/map_kernel.hpp>

namespace selvage {

/// The cells around each cell of a value. As an argument for `map`, it reaches the functor as a `Window<T>`.
template <class T>
struct Neighbors {
  /// Each cell's neighbour at that offset, as a `Window` would read it. Throws unless there is one number per
  /// axis, and the offset is in the stencil.
  template <std::integral... Offsets>
    requires(sizeof...(Offsets) >= 1)
  [[nodiscard]] Value<T> operator()(Offsets... offsets) const {
    const Index offset[] = {static_cast<Index>(offsets)...};
    return Value<T>(detail::record_neighbor(value, offset));
  }

  [[nodiscard]] Value<T> operator()(const Point& offset) const {
    return Value<T>(detail::record_neighbor(value, {offset.begin(), offset.end()}));
  }

  detail::AnyValue value;
};

/// An argument for `map` that reaches the functor as the cell's global `Point`.
struct Position {
  detail::AnyValue value;
};

/// The cells of `x` at the stencil's offsets from each cell, with `boundary` past the ends.
template <class T>
[[nodiscard]] Neighbors<T> neighbors(const Value<T>& x, const Stencil& stencil, const Boundaries& boundary) {
  return {detail::record_neighbors(x, stencil, boundary)};
}

template <class T>
void neighbors(const Array<T>&, const Stencil&, const Boundaries&) = delete;  // give program.input(array)

[[nodiscard]] inline Position position(const Grid& grid) { return {detail::record_position(grid)}; }

namespace detail {

template <class T>
CellArgument<T> argument_kind(const Value<T>&);

template <class T>
WindowArgument<T> argument_kind(const Neighbors<T>&);

PointArgument argument_kind(const Position&);

template <class X>
concept MapArgument = requires(const X& x) { detail::argument_kind(x); };

template <class... Arguments>
concept MixesNumbers = (MapArgument<Arguments> || ...) && (std::is_arithmetic_v<Arguments> || ...) &&
                       ((MapArgument<Arguments> || std::is_arithmetic_v<Arguments>) && ...);

template <class... Arguments>
concept MapsArrays =
    (IsArray<Arguments> || ...) &&
    ((IsArray<Arguments> || std::is_arithmetic_v<Arguments> || std::same_as<Arguments, Position>) && ...);

template <class X>
using KindOf = decltype(detail::argument_kind(std::declval<const X&>()));

template <class X>
const AnyValue& value_of(const X& argument) {
  if constexpr (std::derived_from<X, AnyValue>) {
    return argument;
  } else {
    return argument.value;
  }
}

template <class Function, class... Arguments>
concept NarrowsCells = Narrowing<std::decay_t<Function>, typename KindOf<Arguments>::type...>;

template <bool Guarded, class Function, class... Arguments>
auto map_cells(const Function& function, const Arguments&... arguments) {
  using Stored = std::decay_t<Function>;
  static_assert(
      std::is_invocable_v<const Stored&, typename KindOf<Arguments>::type...>,
      "selvage::map: the function must be const-callable with a cell for each value, a Window for each "
      "neighbors() and a Point for each position()");
  using Results = ResultsOf<Stored, KindOf<Arguments>...>;
  using T = typename Results::type;
  const AnyValue operands[] = {detail::value_of(arguments)...};
  const std::vector<AnyValue> results =
      record_map(std::make_shared<TypedMapKernel<Guarded, Stored, KindOf<Arguments>...>>(function),
                 cell_type_of<T>(), Results::count, operands);
  if constexpr (Results::several) {
    std::array<Value<T>, Results::count> values;
    for (std::size_t i = 0; i < Results::count; ++i) values[i] = Value<T>(results[i]);
    return values;
  } else {
    return Value<T>(results.front());
  }
}

}  // namespace detail

// Files built with and without NDEBUG get different functions, so that they can be linked together.
#ifdef NDEBUG
inline namespace unguarded {
inline constexpr bool guards_windows = false;
#else
inline namespace guarded {
inline constexpr bool guards_windows = true;
#endif

/// `function(a[i], b[i], ...)` for every cell i, as one compiled kernel. The function is copied, must be
/// pure, and may run more than once for a cell. If it returns a `Kokkos::Array<T, N>`, the result is a
/// `std::array` of N values. The shapes of values are broadcast, as in NumPy.
template <class Function, detail::MapArgument... Arguments>
  requires(sizeof...(Arguments) > 0 && !detail::NarrowsCells<Function, Arguments...>)
[[nodiscard]] auto map(const Function& function, const Arguments&... arguments) {
  return detail::map_cells<guards_windows>(function, arguments...);
}

// This is deprecated, and not anything that it calls, since compilers say nothing of calls in system headers.
template <class Function, detail::MapArgument... Arguments>
  requires(sizeof...(Arguments) > 0 && detail::NarrowsCells<Function, Arguments...>)
[[nodiscard, deprecated("selvage::map: a parameter of the functor cannot hold every value of its "
                        "argument's cell type, "
                        "so cells "
                        "may be truncated; give the parameter that type, or convert the value with "
                        "cast<T>")]] auto
map(const Function& function, const Arguments&... arguments) {
  return detail::map_cells<guards_windows>(function, arguments...);
}

/// The same, with C++ numbers among the arguments. Each goes to every cell, with its own type.
template <class Function, class... Arguments>
  requires detail::MixesNumbers<Arguments...>
[[nodiscard]] auto map(const Function& function, const Arguments&... arguments) {
  detail::AnyValue beside;
  const auto note = [&]<class X>(const X& argument) {
    if constexpr (detail::MapArgument<X>) beside = detail::value_of(argument);
  };
  (note(arguments), ...);
  const auto recorded = [&]<class X>(const X& argument) {
    if constexpr (detail::MapArgument<X>) {
      return argument;
    } else {
      return Value<X>(detail::as_operand<X>(argument, beside));
    }
  };
  // Braces fix the order in which the numbers are recorded.
  return std::apply([&](const auto&... values) { return selvage::map(function, values...); },
                    std::tuple<decltype(recorded(arguments))...>{recorded(arguments)...});
}

/// Collective. The same on arrays, at once, into new ones. Each call is planned anew, so a loop is faster as
/// a `Program`.
template <class Function, class... Arguments>
  requires detail::MapsArrays<Arguments...>
[[nodiscard]] auto map(const Function& function, const Arguments&... arguments) {
  Program program;
  const auto recorded = [&]<class X>(const X& argument) {
    if constexpr (detail::IsArray<X>) {
      return program.input(argument);
    } else {
      return argument;
    }
  };
  const auto values = std::apply([&](const auto&... given) { return selvage::map(function, given...); },
                                 std::tuple<decltype(recorded(arguments))...>{recorded(arguments)...});
  auto results = [&] {
    if constexpr (detail::IsValue<decltype(values)>) {
      return program.output(values);
    } else {
      return std::apply([&](const auto&... value) { return std::array{program.output(value)...}; }, values);
    }
  }();
  program.compile({.kernels = Kernels::interpreted}).run();
  return results;
}

template <class Function, class... Arguments>
  requires(detail::IsArray<Arguments> || ...) && (!detail::MapsArrays<Arguments...>)
void map(const Function&, const Arguments&...) = delete;  // give program.input(array) beside values

}  // inline namespace

}  // namespace selvage
