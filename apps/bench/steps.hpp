// The cases of the `steps` suite. Each is written in operators, as a user would, and again in plain loops.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>

#include "stepping.hpp"

namespace bench {

/// One solver at one size. Its grid is cut along the first axis only, into shards of at least four rows.
struct StepCase {
  using Run = std::function<void()>;

  std::string name;
  selvage::Grid grid;
  int steps;

  /// The most time over the plain loops, or over the bare step where there is one.
  double target;
  bool beyond_cache;
  Options options;
  Results& results;

  [[nodiscard]] Compiled compile(const selvage::Program& program) const { return {program, options, name}; }

  /// A run of the case's steps, counted from 0.
  [[nodiscard]] Run run_of(const selvage::Plan& plan) const;
  [[nodiscard]] Run repeated(const Run& step) const;

  /// Runs both forms once from their start, asks `agree` on every rank, and then times them. `planned` leaves
  /// its number of steps in `plan.steps()`. `bare`, if given, is the same plan without what the case adds.
  void compare(const Compiled& compiled, const Run& planned, const Run& by_hand,
               const std::function<bool()>& agree, const Run& bare = {}) const;

  void compare(const selvage::Program& program, const Run& by_hand,
               const std::function<bool()>& agree) const {
    const Compiled compiled = compile(program);
    compare(compiled, run_of(compiled.plan), by_hand, agree);
  }
};

/// Copies this rank's cells to `cell(row, column)`. Columns run along the last axis, and rows along all
/// others.
template <class Cell>
void load(const selvage::Array<double>& array, const Cell& cell) {
  const selvage::Box own = array.grid().owned();
  const selvage::Index columns = own.extent(-1);
  const double* from = array.data();
  for (selvage::Index r = 0, rows = own.size() / columns; r < rows; ++r) {
    for (selvage::Index j = 0; j < columns; ++j) cell(r, j) = *from++;
  }
}

/// Whether this rank's cells are finite and within `tolerance` of `cell(row, column)`. With 0 they must have
/// the same bits.
template <class Cell>
bool agrees(const selvage::Array<double>& array, const Cell& cell, double tolerance = 0) {
  const selvage::Box own = array.grid().owned();
  const selvage::Index columns = own.extent(-1);
  const double* planned = array.data();
  for (selvage::Index r = 0, rows = own.size() / columns; r < rows; ++r) {
    for (selvage::Index j = 0; j < columns; ++j, ++planned) {
      const bool same = std::bit_cast<std::uint64_t>(*planned) == std::bit_cast<std::uint64_t>(cell(r, j));
      if (!std::isfinite(*planned) || !(same || std::abs(*planned - cell(r, j)) < tolerance)) return false;
    }
  }
  return true;
}

void measure_bare_heat(const StepCase& test);
void measure_heat_sources(const StepCase& test);
void measure_heat_walls(const StepCase& test);
void measure_heat_receivers(const StepCase& test);
void measure_cg(const StepCase& test);
void measure_mg(const StepCase& test);
void measure_fdtd(const StepCase& test);
void measure_survey(const StepCase& test);
void measure_sor(const StepCase& test);
void measure_lattice_array(const StepCase& test);

/// The planner's choice of steps per exchange, beside fixed ones.
void measure_blocking(const Options& options, Results& results);

}  // namespace bench
