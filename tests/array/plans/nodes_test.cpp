// Default grids on several nodes.
#include "array/plans/planned.hpp"
#include "comm/context/node_survey.hpp"
#include "support/grids.hpp"

namespace selvage::test {
namespace {

TEST(Nodes, AreSurveyedInAnyPlacement) {
  using detail::NodeMap;
  using Order = NodeMap::Order;
  const std::vector<std::pair<std::vector<int>, NodeMap>> placements = {
      {{7}, {}},
      {{7, 7, 7}, {}},
      {{4, 2}, {2, 1}},
      {{0, 0, 1, 1}, {2, 2}},
      {{0, 0, 1, 1, 2}, {3, 2}},
      {{0, 1, 0, 1, 0}, {2, 1}},
      {{0, 0, 1, 1, 0}, {2, 2}},
      {{0, 1, 1, 1}, {2, 1, Order::uneven}},
      {{0, 0, 1, 2, 2}, {3, 2, Order::uneven}},
      {{0, 1, 1, 0}, {2, 1, Order::scattered}}};
  for (const auto& placement : placements) {
    on_ranks(static_cast<int>(placement.first.size()), [&](MPI_Comm comm) {
      MPI_Comm node = MPI_COMM_NULL;
      MPI_Comm_split(comm, placement.first[rank_in(comm)], 0, &node);
      EXPECT_TRUE(detail::survey_nodes(comm, node) == placement.second)
          << testing::PrintToString(placement.first);
      MPI_Comm_free(&node);
    });
  }
}

TEST(Nodes, GiveEveryDefaultGridOfAShapeTheSameLayout) {
  const auto two_a_node = [](detail::Settings& settings) { settings.ranks_per_node = 2; };
  with_settings(two_a_node, [](MPI_Comm comm) {
    const Grid grid(comm, {32, 64});
    // On one node it is 4x1, whose cut between nodes would be twice as long.
    if (size_of(comm) == 4) {
      EXPECT_EQ(grid.ranks(), (Shape{1, 4}));
    }
    const Array<double> line(Grid(comm, {32 * 64}));
    EXPECT_TRUE(reshape(line, {32, 64}).grid() == grid);
    Program program;
    EXPECT_TRUE(program.output(reshape(program.input(line), {32, 64})).grid() == grid);
  });
}

}  // namespace
}  // namespace selvage::test
