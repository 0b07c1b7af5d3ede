// Runs a small program with and without the rules, for the tests that name what it must give and cost.
#pragma once

#include <selvage/array/program.hpp>
#include <selvage/array/reductions.hpp>

#include "array/arrays.hpp"
#include "array/plans/mismatch.hpp"
#include "array/plans/rule_names.hpp"

namespace selvage::test {

using Real = Value<double>;
using Reals = std::vector<Real>;

inline const CompileOptions single_steps = {.steps_per_exchange = 1};

template <class T = double>
Dense<T> counted(const Ints& shape, Index first = 0) {
  return cellwise<T>(shape, [&](Index i) { return static_cast<T>(first + i); });
}

/// `start`, `start + 1`, ... below `end`.
inline Values span_of(Index start, Index end) { return counted({end - start}, start).cells; }

/// 0 to n - 1, rotated left by k.
inline Values rotated_by(Index k, Index n = 16) { return rolled(counted({n}), 0, k).cells; }

template <class T>
Array<T> array_of(MPI_Comm comm, const Dense<T>& x, const GridOptions& options = {}) {
  return scatter(Grid(comm, x.shape, options), x.cells);
}

/// What the optimised plan did.
template <class T>
struct Planned {
  std::vector<std::vector<T>> cells;  ///< of each array
  std::vector<Ints> sizes;            ///< of the shards of each array
  Traffic sent;                       ///< as `total_traffic` gives it
  Traffic plain;                      ///< the same for the unoptimised plan
  std::string text;

  [[nodiscard]] Index fired(const std::string& rule) const { return times_fired(text, rule); }

  /// Whether it sent no more than that many exchanges, messages and cells.
  [[nodiscard]] testing::AssertionResult within(Index exchanges, Index messages, Index count) const {
    const Traffic most = {exchanges, messages, count * static_cast<Index>(sizeof(T))};
    if (sent.exchanges <= most.exchanges && sent.messages <= most.messages && sent.bytes <= most.bytes) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "it sent " << sent << ", but at most " << most << " is needed\n"
                                       << text;
  }

  [[nodiscard]] testing::AssertionResult is_silent() const { return within(0, 0, 0); }
};

/// Runs a plan, and expects it to send what it predicts.
inline Traffic run_counted(MPI_Comm comm, const Plan& plan, Index steps) {
  const Traffic before = traffic(comm);
  const Traffic total = total_traffic(comm, [&] { plan.run(steps); });
  EXPECT_EQ(traffic(comm) - before, plan.traffic(steps)) << plan.explain();
  return total;
}

/// Runs the program twice from the same cells, and expects the same bits with and without the rules.
/// `arrays` are all that it writes.
template <class T>
Planned<T> planned(const Program& program, const std::vector<Array<T>>& arrays, Index steps = 1,
                   const CompileOptions& options = single_steps) {
  const MPI_Comm comm = arrays.front().grid().comm();
  Planned<T> result;
  std::vector<std::vector<T>> initial;
  initial.reserve(arrays.size());
  for (const Array<T>& array : arrays) initial.push_back(gather(array));
  result.plain = run_counted(comm, program.compile({.optimize = false}), steps);
  std::vector<Dense<T>> expected;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    expected.push_back({arrays[i].shape(), gather(arrays[i])});
    copy(scatter(arrays[i].grid(), initial[i]), arrays[i]);
  }
  const Plan plan = program.compile(options);
  result.sent = run_counted(comm, plan, steps);
  result.text = plan.explain();
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    EXPECT_EQ(mismatch(arrays[i], expected[i]), "") << "array " << i << "\n" << result.text;
    result.cells.push_back(gather(arrays[i]));
    result.sizes.push_back(shard_sizes(arrays[i].grid()));
  }
  return result;
}

/// A program with one input, which holds 0, 1, 2, ... unless its cells are given.
template <class T = double>
class Sketch : public Program {
 public:
  Sketch(MPI_Comm comm, const Ints& shape, const GridOptions& options = {})
      : Sketch(array_of(comm, counted<T>(shape), options)) {}

  explicit Sketch(const Array<T>& cells) : array(cells), grid(cells.grid()), x(input(cells)) {}

  /// Another input on the same grid, which counts from `first`.
  Value<T> other(Index first) { return input(scatter(grid, counted<T>(grid.shape(), first).cells)); }

  /// One step, with each value written to a new array.
  Planned<T> giving(const std::vector<Value<T>>& values, const CompileOptions& options = single_steps) {
    std::vector<Array<T>> arrays;
    arrays.reserve(values.size());
    for (const Value<T>& value : values) arrays.push_back(output(value));
    return planned(*this, arrays, 1, options);
  }

  /// That many steps of `x = next`.
  Planned<T> looping(const Value<T>& next, Index steps, const CompileOptions& options = single_steps) {
    output(array, next);
    return planned<T>(*this, {array}, steps, options);
  }

  Array<T> array;
  Grid grid;
  Value<T> x;
};

}  // namespace selvage::test
