// The compiled entry point of every halo exchange. It needs no Kokkos header.
#pragma once

#include <optional>
#include <selvage/exchange/field.hpp>
#include <selvage/exchange/pending.hpp>
#include <span>

namespace selvage {

/// What `accumulate` does with a ghost and the cell that it is filled from. A NaN wins a `min` or a `max`,
/// and -0 is below +0.
enum class Combine { sum, min, max };

/// What `synchronize` gives the points that a seam holds more than once: the value of the one with the lowest
/// index, or the mean of all.
enum class Twins { first, average };

namespace detail {

enum class HaloTask { exchange, poison, first, average };

/// The name of a call, and the arguments that come before its fields.
struct Request {
  const char* call;
  std::optional<Combine> combine = {};  ///< none to fill the ghosts
  const void* instance = nullptr;       ///< an ExecutionSpace
  HaloTask task = HaloTask::exchange;
};

/// A task other than an exchange is finished when this returns.
Pending start_fields(const Request& request, std::span<const Field> fields);

}  // namespace detail

}  // namespace selvage
