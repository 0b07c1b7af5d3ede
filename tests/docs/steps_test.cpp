// The code of docs/steps.md, against loops on one rank.
#include <gtest/gtest.h>

#include <selvage/selvage.hpp>

#include "support/grids.hpp"

namespace {

namespace sv = selvage;

class Steps : public testing::Test {
 protected:
  static constexpr int rows = 12;
  static constexpr int columns = 6;
  static constexpr int steps = 7;

  Steps() {
    for (int i = 0; i < rows * columns; ++i) cells.push_back(i * i % 17);
    state = sv::scatter(sv::Grid(comm, {rows, columns}), cells);
  }

  double& cell(int i, int j) { return cells[i * columns + j]; }

  /// Runs the program, and `step(s, old)` on `cells` as often. Both must give the same.
  template <class Step>
  void compare(const sv::Value<double>& next, const Step& step) {
    program.output(state, next);
    program.compile().run(steps);
    for (int s = 0; s < steps; ++s) step(s, std::vector(cells));
    EXPECT_EQ(sv::gather(state), cells);
  }

  MPI_Comm comm = MPI_COMM_WORLD;
  std::vector<double> cells;
  sv::Array<double> state;
  sv::Program program;
};

TEST_F(Steps, WallsAreUpdatesOfRows) {
  auto next = program.input(state) + 1.0;
  next = sv::update_slice(next, 2.0 * sv::slice(next, {{1, 2}}) - sv::slice(next, {{2, 3}}), {{0, 1}});
  next = sv::update_slice(next, 0.0, {{-1, sv::to_end}});
  compare(next, [&](int /*s*/, const std::vector<double>& /*old*/) {
    for (double& some : cells) ++some;
    for (int j = 0; j < columns; ++j) {
      cell(0, j) = 2 * cell(1, j) - cell(2, j);
      cell(rows - 1, j) = 0;
    }
  });
}

TEST_F(Steps, FluxesLieOnOneMoreFaceThanThereAreCells) {
  const auto u = program.input(state);
  auto wall = program.full(sv::slice(u, {{0, 1}}).grid(), 0.0);
  auto inner = sv::slice(u, {{1, sv::to_end}}) - sv::slice(u, {{0, -1}});
  auto flux = sv::concatenate({wall, inner, wall}, 0);
  auto next = u + 0.25 * (sv::slice(flux, {{1, sv::to_end}}) - sv::slice(flux, {{0, -1}}));
  compare(next, [&](int /*s*/, const std::vector<double>& old) {
    for (int c = 0; c < rows * columns; ++c) {
      const double above = c + columns < rows * columns ? old[c + columns] - old[c] : 0;
      cells[c] += 0.25 * (above - (c >= columns ? old[c] - old[c - columns] : 0));
    }
  });
}

TEST_F(Steps, ALayerAndTheTimeAreState) {
  const double dt = 0.5;
  const sv::Array<double> time = sv::scalar(comm, 0.0);
  auto t = program.input(time);
  program.output(time, t + dt);

  auto next = program.input(state) + t;
  const sv::Ranges layer = {{-8, sv::to_end}};
  auto slab = sv::slice(next, layer);
  const sv::Array<double> memory(slab.grid());
  auto psi = 0.9 * program.input(memory) + 0.1 * slab;
  program.output(memory, psi);
  next = sv::update_slice(next, slab - psi, layer);

  std::vector<double> kept(std::size_t{8} * columns);
  compare(next, [&](int s, const std::vector<double>& /*old*/) {
    for (double& some : cells) some += dt * s;
    for (std::size_t c = 0; c < kept.size(); ++c) {
      double& own = cells[cells.size() - kept.size() + c];
      const volatile double terms[] = {0.9 * kept[c], 0.1 * own};  // each is rounded
      own -= kept[c] = terms[0] + terms[1];
    }
  });
  EXPECT_EQ(sv::gather(memory), kept);
  EXPECT_EQ(time.item(), dt * steps);
}

TEST_F(Steps, SourcesAreAddedAndReceiversRecorded) {
  const auto wavelets = sv::scatter(sv::Grid(comm, {steps, 2}),
                                    std::vector(cells.begin(), cells.begin() + std::ptrdiff_t{2} * steps));
  const std::vector<double> amounts = cells;
  auto next = 2.0 * program.input(state);
  const std::vector<sv::Point> sources = {{3, 4}, {9, 2}};
  next = sv::add_at(next, sources, sv::slice_at(program.input(wavelets), 0, program.step()));

  const std::vector<sv::Point> receivers = {{1, 1}, {3, 5}, {10, 0}};
  const sv::Array<double> traces(sv::Grid(comm, {steps, receivers.size()}));
  program.record(traces, sv::take(next, receivers));

  std::vector<double> heard;
  compare(next, [&](std::size_t s, const std::vector<double>& /*old*/) {
    for (double& some : cells) some *= 2;
    cell(3, 4) += amounts[2 * s];
    cell(9, 2) += amounts[2 * s + 1];
    heard.insert(heard.end(), {cell(1, 1), cell(3, 5), cell(10, 0)});
  });
  EXPECT_EQ(sv::gather(traces), heard);
}

TEST_F(Steps, ARunEndsOnceItHasConverged) {
  const auto u = program.input(state);
  const auto next = 0.5 * u;
  program.output(state, next);
  const sv::Array<bool> done = program.output(sv::max(sv::abs(next - u)) < 1e-9);
  const sv::Index taken = program.compile().run_until(done, {.every = 10, .at_most = 100000});
  // The largest cell is 16, and 16 / 2^34 is the first change below 1e-9.
  EXPECT_EQ(taken, 40);
  EXPECT_EQ(sv::max(state).item(), std::ldexp(16, -40));
}

TEST_F(Steps, OddAndEvenCellsTakeTurns) {
  auto u = program.input(state);
  const sv::Index n = rows;
  for (const sv::Index first : {1, 2}) {
    const auto at = [&](sv::Index k) { return sv::Ranges{{first + k, n - 1 + k, 2}}; };
    u = sv::update_slice(u, 0.5 * (sv::slice(u, at(-1)) + sv::slice(u, at(1))), at(0));
  }
  compare(u, [&](int /*s*/, const std::vector<double>& /*old*/) {
    for (const int first : {1, 2}) {
      for (int i = first; i < rows - 1; i += 2) {
        for (int j = 0; j < columns; ++j) cell(i, j) = 0.5 * (cell(i - 1, j) + cell(i + 1, j));
      }
    }
  });
}

TEST_F(Steps, AShortAxisIsSummedAndBroadcast) {
  const auto f = sv::scatter(sv::Grid(comm, {2, 4, 9}, {.ranks = {0, 0, 1}}), cells);
  const std::vector<double> table = {4, 1, 1, 1, 1, 2, 2, 2, 2};
  const auto weights = sv::scatter(sv::Grid(comm, {9}), table);
  auto density = sv::sum(f, 2);
  auto relaxed = f + 0.5 * (weights * sv::expand_dims(density, 2) - f);
  std::vector<double> expected = cells;
  for (std::size_t c = 0; c < cells.size(); ++c) {
    double total = 0;
    for (std::size_t q = 0; q < 9; ++q) total += cells[c / 9 * 9 + q];
    expected[c] += 0.5 * (table[c % 9] * total - cells[c]);
  }
  EXPECT_EQ(sv::gather(relaxed), expected);
}

}  // namespace
