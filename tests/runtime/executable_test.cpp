#include "runtime/executable.hpp"

#include <gtest/gtest.h>

#include "array/arrays.hpp"
#include "array/plans/array_meanings.hpp"
#include "compiler/sketch.hpp"
#include "halo/grid_state.hpp"
#include "runtime/survey.hpp"

namespace selvage::test {
namespace {

TEST(Executable, RunsOnWhicheverArrayIsBoundToItsStore) {
  const Ints shape = {40, 30};
  const Grid grid(MPI_COMM_WORLD, shape);
  const std::shared_ptr<detail::Context>& context = grid.state().context;
  Sketch s(size_of());
  const NodeId u = s.record.input(s.array(grid.state().decomposition));
  s.carry(u, s.add(s.rotate(u, 0, 1), s.rotate(u, 1, -1)));

  // Such a small cache gives tiles with rings and seams.
  detail::Machine machine = survey_machine(*context);
  machine.cache_bytes = 1024;
  detail::Executable executable({"test", context}, s.plan({.steps_per_exchange = 2}, machine),
                                make_interpreter(machine), {}, 1);

  std::vector<Dense<double>> expected;
  std::vector<Array<double>> arrays;
  for (const Index scale : {1, 5}) {
    expected.push_back(cellwise<double>(shape, [&](Index i) { return static_cast<double>(scale * i); }));
    arrays.push_back(scatter(grid, expected.back().cells));
  }
  for (const int turn : {0, 1, 1, 0}) {
    executable.bind(s.graph[u].store(), arrays[turn].storage().data);
    executable.run(0, 3);
    for (int step = 0; step < 3; ++step) {
      const Dense<double> down = rolled(expected[turn], 0, 1);
      const Dense<double> right = rolled(expected[turn], 1, -1);
      expected[turn] = cellwise<double>(shape, [&](Index i) { return down.cells[i] + right.cells[i]; });
    }
    for (const int i : {0, 1}) EXPECT_EQ(gather(arrays[i]), expected[i].cells);
  }
}

}  // namespace
}  // namespace selvage::test
