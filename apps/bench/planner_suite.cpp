// What the planner's rules gain, and how long planning takes.
#include <fmt/format.h>

#include <cstring>
#include <selvage/selvage.hpp>

#include "suites.hpp"

namespace bench {

namespace {

namespace sv = selvage;
using sv::Index;

struct Ramp {
  KOKKOS_FUNCTION double operator()(const sv::Point& p) const {
    return static_cast<double>((p[0] * 7 + p[1] * p[1]) % 101);
  }
};

sv::Plan nine_point_plan(const sv::Array<double>& array, bool optimize) {
  sv::Program program;
  const auto u = program.input(array);
  const auto up = sv::rotate(u, 0, 1);
  const auto down = sv::rotate(u, 0, -1);
  const auto faces = up + down + sv::rotate(u, 1, 1) + sv::rotate(u, 1, -1);
  const auto corners =
      sv::rotate(up, 1, 1) + sv::rotate(up, 1, -1) + sv::rotate(down, 1, 1) + sv::rotate(down, 1, -1);
  program.output(array, 0.25 * u + 0.125 * faces + 0.0625 * corners);
  return program.compile({.optimize = optimize});
}

void measure_nine_points(Index n, int ranks, const Options& options, Table& table, Results& results) {
  const sv::Grid grid(MPI_COMM_WORLD, {n * ranks, n}, {.ranks = {0, 1}});
  const sv::Array<double> fused = sv::generate(grid, Ramp());
  const sv::Array<double> separate(grid);
  const sv::Plan planned = nine_point_plan(fused, true);
  const sv::Plan plain = nine_point_plan(separate, false);
  const auto agree = [&] {
    sv::copy(fused, separate);
    planned.run();
    plain.run();
    return std::memcmp(fused.data(), separate.data(), fused.bytes()) == 0;
  };
  for (const Index steps : {1, 8}) {
    const std::string name = fmt::format("{}^2, run({})", n, steps);
    const auto seconds = table.measure(
        name, {{"planned", [&] { planned.run(steps); }, agree}, {"no rules", [&] { plain.run(steps); }}},
        {n > 1024 ? (options.effort.rounds + 4) / 5 : options.effort.rounds,
         options.effort.seconds_per_sample});
    results.figures.push_back({"9-point stencil, " + name + ": speed over no rules", seconds[1] / seconds[0],
                               Figure::Bound::at_least, 5});
  }
}

/// A program of about that many values, all in one chain of dependences.
sv::Program deep_program(const sv::Array<double>& array, Index nodes) {
  sv::Program program;
  auto u = program.input(array);
  for (Index i = 0; i < nodes / 5; ++i) u = u + 0.5 * sv::rotate(sv::rotate(u, i % 2, 1 + i % 3), 1, -1);
  program.output(array, u);
  return program;
}

}  // namespace

void planner_suite(const Options& options, Results& results) {
  require_host_arrays("planner");
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Table stencils{"A 9-point stencil written as single rotations, by the size of a shard"};
  for (const Index n : {256, 4096})
    measure_nine_points(options.quick ? n / 32 : n, ranks, options, stencils, results);
  results.tables.push_back(stencils);

  const sv::Array<double> array(sv::Grid(MPI_COMM_WORLD, {256, 256}));
  const Index nodes = options.quick ? 100 : 10'000;
  const sv::Program small = deep_program(array, nodes);
  const sv::Program large = deep_program(array, 4 * nodes);
  const auto compiling = [](const sv::Program& program) {
    return [program] { static_cast<void>(program.compile()); };
  };
  const auto seconds = results.tables.emplace_back(Table{"Planning"})
                           .measure("compile()",
                                    {{fmt::format("{} values", nodes), compiling(small)},
                                     {fmt::format("{} values", 4 * nodes), compiling(large)}},
                                    {(options.effort.rounds + 4) / 5, 0});
  results.figures.push_back(
      {fmt::format("seconds to plan {} values", nodes), seconds[0], Figure::Bound::at_most, 1});
  results.figures.push_back({"time to plan four times as many", seconds[1] / seconds[0]});
}

}  // namespace bench
