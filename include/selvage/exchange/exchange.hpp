// Exchanges of fields, whose halos, grids and cell types may all differ. Each is collective, sends one
// message per peer, and allocates nothing after its first call.
//
// The arguments are an optional execution-space instance, on which the work is ordered, and then the fields
// or one contiguous list of them. A vector or a pair may stand in place of a field.
#pragma once

#include <selvage/exchange/request.hpp>
#include <selvage/kernels/spaces.hpp>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

namespace selvage {

namespace detail {

template <class... Fields>
  requires(sizeof...(Fields) > 1 && (std::is_same_v<Fields, Field> && ...))
Pending start_fields(const Request& request, const Fields&... fields) {
  const Field list[] = {fields...};
  return start_fields(request, std::span<const Field>(list));
}

inline Pending start_fields(const Request& request, const Field& field) {
  return start_fields(request, std::span<const Field>(&field, 1));
}

/// What `vector` and `pair` return.
template <class T>
concept AreComponents = std::is_same_v<T, Components<2>> || std::is_same_v<T, Components<3>>;

inline auto parts_of(const Field& field) { return std::tie(field); }
inline auto parts_of(const Components<2>& parts) { return std::tie(parts[0], parts[1]); }
inline auto parts_of(const Components<3>& parts) { return std::tie(parts[0], parts[1], parts[2]); }

template <class... Items>
  requires(sizeof...(Items) > 1 && (AreComponents<Items> || ...) &&
           ((AreComponents<Items> || std::is_same_v<Items, Field>) && ...))
Pending start_fields(const Request& request, const Items&... items) {
  return std::apply([&](const auto&... fields) { return start_fields(request, fields...); },
                    std::tuple_cat(parts_of(items)...));
}

/// Takes the instance and the Combine off the front of the arguments, and calls `start(request, rest...)`.
template <class Start, class First, class... Rest>
Pending with_request(Request request, const Start& start, const First& first, const Rest&... rest) {
  if constexpr (Executor<First>) {
    // Earlier work on it may be writing cells that the host, or the default space, will read.
    if constexpr (!finishes_at_once<First>) first.fence();
    if constexpr (std::is_same_v<First, ExecutionSpace>) request.instance = &first;
    return with_request(request, start, rest...);
  } else if constexpr (std::is_same_v<First, Combine>) {
    request.combine = first;
    return with_request(request, start, rest...);
  } else {
    return start(request, first, rest...);
  }
}

/// Named, because nvcc finds the same requires-expression false inside a static_assert.
template <class... Fields>
concept Startable =
    requires(const Request& request, const Fields&... fields) { start_fields(request, fields...); };

struct StartFields {
  template <class... Fields>
  Pending operator()(const Request& request, const Fields&... fields) const {
    static_assert(Startable<Fields...>,
                  "selvage: give fields, as made by halo.of(view), or one contiguous list of them");
    return start_fields(request, fields...);
  }
};

/// Takes the Twins off the end of the arguments. `Position` counts the others.
template <class Start, class Arguments, std::size_t... Position>
void with_twins(const char* call, const Start& start, const Arguments& arguments,
                std::index_sequence<Position...> /*positions*/) {
  const auto& twins = std::get<sizeof...(Position)>(arguments);
  static_assert(std::is_same_v<decltype(twins), const Twins&>,
                "selvage::synchronize: give Twins::first or Twins::average after the fields");
  with_request({.call = call, .task = twins == Twins::first ? HaloTask::first : HaloTask::average}, start,
               std::get<Position>(arguments)...);
}

template <class... Arguments>
concept Forwards = sizeof...(Arguments) > 0 && (!std::is_same_v<Arguments, Combine> && ...);

}  // namespace detail

/// Starts to fill the ghosts that the fields' stencils can read.
template <class... Arguments>
  requires detail::Forwards<Arguments...>
[[nodiscard]] Pending start(const Arguments&... arguments) {
  return detail::with_request({"start"}, detail::StartFields(), arguments...);
}

/// Fills the ghosts that the fields' stencils can read.
template <class... Arguments>
  requires detail::Forwards<Arguments...>
void exchange(const Arguments&... arguments) {
  detail::with_request({"exchange"}, detail::StartFields(), arguments...).finish();
}

/// The reverse of `exchange`, and its adjoint: adds each of those ghosts, with its sign, to the cell that it
/// is filled from, and leaves the ghosts as they are. A Combine may come just before the fields.
template <class First, class... Rest>
  requires(std::is_convertible_v<First, std::span<const Field>> || std::is_same_v<First, Field> ||
           std::is_same_v<First, Combine> || detail::Executor<First>)
void accumulate(const First& first, const Rest&... rest) {
  detail::with_request({"accumulate", Combine::sum}, detail::StartFields(), first, rest...).finish();
}

/// Makes the points agree that a seam holds more than once, which an exchange leaves as they are. The last
/// argument is a Twins. It writes no ghost.
template <class... Arguments>
  requires(detail::Forwards<Arguments...> && sizeof...(Arguments) > 1)
void synchronize(const Arguments&... arguments) {
  detail::with_twins("synchronize", detail::StartFields(), std::tie(arguments...),
                     std::make_index_sequence<sizeof...(Arguments) - 1>());
}

/// Fills all ghosts of floating or complex fields with signalling NaNs, so that a forgotten exchange shows.
/// It sends nothing.
template <class... Arguments>
  requires detail::Forwards<Arguments...>
void poison(const Arguments&... arguments) {
  detail::with_request({.call = "poison", .task = detail::HaloTask::poison}, detail::StartFields(),
                       arguments...);
}

}  // namespace selvage
