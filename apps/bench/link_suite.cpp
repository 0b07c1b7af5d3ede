// What fewer exchanges gain on a slow link. scripts/hosts --delay 1 makes the link that the targets are for.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <selvage/selvage.hpp>

#include "heat_baselines.hpp"
#include "suites.hpp"

namespace bench {

namespace {

namespace sv = selvage;
using sv::Index;

constexpr Index link_shard = 128;

/// The targets apply if a message takes this many seconds.
constexpr double slow_link = 0.9e-3;

struct CellNumber {
  KOKKOS_FUNCTION double operator()(const sv::Point& p) const {
    return static_cast<double>(p[0] * link_shard + p[1]);
  }
};

bool is_rotated(const sv::Array<double>& result, Index amount) {
  const Index cells = result.grid().size();
  const sv::Box own = result.grid().owned();
  const Index first = (own.lo[0] + amount) * link_shard + cells;
  for (Index cell = 0; cell < own.size(); ++cell) {
    if (result.data()[cell] != static_cast<double>((first + cell) % cells)) return false;
  }
  return true;
}

/// The seconds of one small message each way between the first and the last rank, at the same time.
double link_latency(int ranks, const Effort& effort, Results& results) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int peer = rank == 0 || rank == ranks - 1 ? ranks - 1 - rank : MPI_PROC_NULL;
  const auto trade = [peer] {
    double cell = 0;
    MPI_Sendrecv_replace(&cell, 1, MPI_DOUBLE, peer, 0, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  const auto barrier = [] { MPI_Barrier(MPI_COMM_WORLD); };
  return results.tables.emplace_back(Table{"The link between the first and the last rank"})
      .measure("8 bytes", {{"Sendrecv", trade}, {"Barrier", barrier}}, effort)[0];
}

double gain_of_fusing(const sv::Array<double>& x, const Effort& effort, Results& results) {
  constexpr std::array<Index, 4> amounts = {2, 1, -1, -2};
  std::vector<sv::Array<double>> rotated;
  rotated.reserve(amounts.size());
  sv::Program program;
  const sv::Value<double> input = program.input(x);
  for (const Index amount : amounts) rotated.push_back(program.output(sv::rotate(input, 0, amount)));
  const sv::Plan fused = program.compile();
  const sv::Plan separate = program.compile({.optimize = false});

  const auto checked = [&](const char* name, const sv::Plan& plan) {
    return Form{name, [&plan] { plan.run(); },
                [&] {
                  for (const auto& result : rotated) result.zero();
                  plan.run();
                  return std::ranges::equal(rotated, amounts, is_rotated);
                }};
  };
  const auto seconds =
      results.tables.emplace_back(Table{"Four rotations across the link"})
          .measure("128^2", {checked("fused", fused), checked("separate", separate)}, effort);
  return seconds[1] / seconds[0];
}

double gain_of_blocking(const sv::Array<double>& start, Index steps, const Effort& effort, Results& results) {
  const sv::Array<double> heat(start.grid());
  sv::Program program;
  const sv::Value<double> u = program.input(heat);
  program.output(heat, u + heat_rate * (sv::rotate(u, 0, -1) + sv::rotate(u, 0, 1) + sv::rotate(u, 1, -1) +
                                        sv::rotate(u, 1, 1) - 4.0 * u));
  const sv::Plan plan = program.compile();

  HandHeat hand(2, link_shard);
  const auto by_hand = [&] {
    for (Index step = 0; step < steps; ++step) hand.tuned_step();
  };
  const auto agree = [&] {
    sv::copy(start, heat);
    plan.run(steps);
    hand.load(start.data());
    by_hand();
    return hand.equals(heat.data());
  };
  const auto seconds =
      results.tables.emplace_back(Table{"Heat across the link"})
          .measure(fmt::format("128^2, run({})", steps),
                   {{"Selvage", [&] { plan.run(steps); }}, {"tuned", by_hand, agree}}, effort);
  return seconds[1] / seconds[0];
}

}  // namespace

void link_suite(const Options& options, Results& results) {
  require_host_arrays("link");
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const sv::Grid grid(MPI_COMM_WORLD, {link_shard * ranks, link_shard}, {.ranks = {ranks, 1}});
  const sv::Array<double> x = sv::generate(grid, CellNumber());
  const Index steps = options.quick ? 11 : 256;

  const bool is_slow = link_latency(ranks, options.effort, results) >= slow_link;
  const Figure::Bound bound = is_slow ? Figure::Bound::at_least : Figure::Bound::none;
  const double fusing = gain_of_fusing(x, options.effort, results);
  const double blocking = gain_of_blocking(x, steps, options.effort, results);
  results.figures.push_back({"link, four rotations: speed of fused over separate", fusing, bound, 3});
  results.figures.push_back(
      {fmt::format("link, heat, run({}): speed over tuned", steps), blocking, bound, 5});
}

}  // namespace bench
