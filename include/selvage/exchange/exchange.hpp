// Exchanges of fields, whose halos, grids and cell types may all differ. Each is collective, sends one
// message per peer, and allocates nothing after its first call.
//
// The arguments are an optional execution-space instance, on which the work is ordered, and then the fields
// or one contiguous list of them.
#pragma once

#include <selvage/exchange/request.hpp>
#include <selvage/kernels/spaces.hpp>
#include <span>
#include <type_traits>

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

}  // namespace selvage
