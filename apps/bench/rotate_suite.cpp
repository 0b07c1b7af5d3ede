// multi_rotate of doubles by 2 each way, into existing arrays.
#include <fmt/format.h>
#include <sys/resource.h>

#include <cstring>
#include <selvage/array/generate.hpp>
#include <selvage/array/operations.hpp>

#include "rotate_baselines.hpp"
#include "suites.hpp"

namespace bench {

namespace {

namespace sv = selvage;
using sv::Index;

constexpr int reach = 2;

struct Case {
  const char* name;
  int split;
  int axis;
};

struct Numbered {
  Index n;
  KOKKOS_FUNCTION double operator()(const sv::Point& p) const { return static_cast<double>(p[0] * n + p[1]); }
};

double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

bool holds_rotations(const std::vector<sv::Array<double>>& results, int axis) {
  const sv::Box own = results[0].grid().owned();
  const Index n = results[0].shape()[0];
  for (int r = 0; r <= 2 * reach; ++r) {
    const double* cell = results[r].data();
    for (Index i = own.lo[0]; i < own.hi[0]; ++i) {
      const Index row = (i + (axis == 0 ? reach - r : 0) + n) % n;
      for (Index j = own.lo[1]; j < own.hi[1]; ++j) {
        const Index column = (j + (axis == 1 ? reach - r : 0) + n) % n;
        if (*cell++ != static_cast<double>(row * n + column)) return false;
      }
    }
  }
  return true;
}

int neighbor(const sv::Grid& grid, int axis, bool higher) {
  sv::Point cell = grid.owned().lo;
  const Index n = grid.shape()[axis];
  cell[axis] = (higher ? grid.owned().hi[axis] : cell[axis] + n - 1) % n;
  return grid.owner(cell);
}

/// Returns the seconds of: Selvage, five memcpy calls, the usual code, Sendrecv and memcpy, and that without
/// messages to self. `memory`, if any, gets the growth of peak memory over the size of the six arrays.
std::vector<double> measure(Index n, const Case& test, const Options& options, Table& table, double* memory) {
  const double peak_before = peak_bytes();
  const sv::Grid grid(MPI_COMM_WORLD, {n, n}, {.ranks = {test.split == 0 ? 0 : 1, test.split == 1 ? 0 : 1}});
  const sv::Array<double> x = sv::generate(grid, Numbered{n});
  const auto results = sv::multi_rotate(x, test.axis, reach, reach);
  const auto fused = [&] { sv::multi_rotate(x, test.axis, reach, reach, results); };
  if (memory != nullptr) {
    for (int i = 0; i < 3; ++i) fused();
    *memory = (peak_bytes() - peak_before) / static_cast<double>((results.size() + 1) * x.bytes());
    MPI_Allreduce(MPI_IN_PLACE, memory, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }

  const sv::Box own = grid.owned();
  HandRotation hand(own.extent(0), own.extent(1), test.axis, neighbor(grid, test.axis, false),
                    neighbor(grid, test.axis, true), reach);
  const auto checked = [&](const char* name, const std::function<void()>& run) {
    return Form{name, run, [&, run] {
                  for (const auto& result : results) result.zero();
                  run();
                  return holds_rotations(results, test.axis);
                }};
  };
  const auto by_hand = [&](void (HandRotation::*shift)(const double*, int, double*)) {
    return [&, shift] {
      for (int r = 0; r <= 2 * reach; ++r) (hand.*shift)(x.data(), reach - r, results[r].data());
    };
  };
  const auto copies = [&, bytes = x.bytes()] {
    for (const auto& result : results) std::memcpy(result.data(), x.data(), bytes);
  };
  return table.measure(fmt::format("{0}x{0}, {1}", n, test.name),
                       {checked("Selvage", fused),
                        {"5 memcpy", copies},
                        checked("usual", by_hand(&HandRotation::with_kernel)),
                        checked("Sendrecv, memcpy", by_hand(&HandRotation::with_memcpy)),
                        checked("no self-message", by_hand(&HandRotation::with_memcpy_and_no_self_message))},
                       options.effort);
}

}  // namespace

void rotate_suite(const Options& options, Results& results) {
  require_host_arrays("rotate");
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const Index large = options.quick ? 512 : 8192;
  const Index small = std::max(64, 2 * reach * ranks);
  Table table{"multi_rotate by 2 each way"};
  const Case cases[] = {{"split axis", 0, 0}, {"contiguous axis", 0, 1}, {"contiguous and split", 1, 1}};
  double memory = 0;
  for (const Case& test : cases) {
    const auto seconds = measure(large, test, options, table, &test == cases ? &memory : nullptr);
    const std::string name = table.rows.back().name;
    results.figures.push_back(
        {name + ": time over 5 memcpy", seconds[0] / seconds[1], Figure::Bound::at_most, 1.1});
    results.figures.push_back(
        {name + ": speed over usual", seconds[2] / seconds[0], Figure::Bound::at_least, 2});
  }
  for (const Case& test : cases) {
    const auto seconds = measure(small, test, options, table, nullptr);
    const std::string name = table.rows.back().name;
    results.figures.push_back(
        {name + ": speed over Sendrecv, memcpy", seconds[3] / seconds[0], Figure::Bound::at_least, 1.5});
    if (test.split != test.axis)
      results.figures.push_back({name + ": speed over no self-message", seconds[4] / seconds[0]});
  }
  results.figures.push_back(
      {"growth of peak memory over inputs and outputs", memory, Figure::Bound::at_most, 1.05});
  results.tables.push_back(table);
}

}  // namespace bench
