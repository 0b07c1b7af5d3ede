#include <selvage/array/reductions.hpp>

#include "array/sizes/sizes.hpp"

namespace selvage::test {
namespace {

/// Reduces the middle axis. In two lines of three, huge and tiny cells that cancel at the far end make the
/// sum too wide for two doubles.
void expect_reductions_right(Index outer, Index along, Index inner) {
  SCOPED_TRACE(testing::Message() << outer << "x" << along << "x" << inner);
  const Grid grid(MPI_COMM_SELF, {outer, along, inner});
  std::vector<int> whole(grid.size());
  std::vector<double> real(grid.size());
  std::vector<int> sums(outer * inner);
  std::vector<int> maxima(outer * inner);
  for (Index o = 0, place = 0; o < outer; ++o) {
    for (Index a = 0; a < along; ++a) {
      const Index depth = std::min(a, along - 1 - a);
      for (Index line = o * inner; line < (o + 1) * inner; ++line, ++place) {
        const bool cancels = along > 6 && depth < 3 && line % 3 != 1;
        whole[place] = cancels ? 0 : static_cast<int>(scrambled(place) + 127 * scrambled(~place));
        real[place] =
            cancels ? std::array{1e200, 1e100, 1e-200}[depth] * (a == depth ? 1 : -1) : whole[place];
        sums[line] += whole[place];
        maxima[line] = std::max(maxima[line], whole[place]);
      }
    }
  }
  const Array<int> x = scatter(grid, whole);
  EXPECT_TRUE(gather(sum(x, 1)) == sums);
  EXPECT_TRUE(gather(max(x, 1)) == maxima);
  EXPECT_TRUE(std::ranges::equal(gather(sum(scatter(grid, real), 1)), sums));
}

class ReductionSizes : public testing::Test {
  void SetUp() override {
    if (size_of() > 1) GTEST_SKIP() << "these choices are made within one rank";
  }
};

TEST_F(ReductionSizes, RowsAndColumnsAroundTheirLoops) {
  for (const Index inner : around({2, usual.narrow_row_cells, usual.gathered_columns, usual.most_columns})) {
    for (const Index along : around({2 * usual.rows_per_abreast, usual.short_column_cells,
                                     std::max<Index>(4 * usual.gathered_columns / inner, 1)})) {
      expect_reductions_right(2, along, inner);
      if (inner > usual.narrow_row_cells) continue;
      for (const Index outer : around({usual.gathered_columns})) expect_reductions_right(outer, along, inner);
    }
  }
}

TEST_F(ReductionSizes, LongAxesAroundTheirShares) {
  for (const Index inner : {Index{1}, Index{3}, usual.narrow_row_cells}) {
    const Index shared = 2 * usual.cells_per_thread / inner;
    for (const Index along : around({usual.summed_piece_cells, shared, 3 * shared / 2}))
      expect_reductions_right(1, along, inner);
  }
  for (const Index inner : {usual.most_shared_results, usual.most_shared_results + 1}) {
    for (const Index along : around({2 * usual.rows_per_share})) expect_reductions_right(1, along, inner);
  }
  for (const Index outer : {usual.most_share_tasks / 2, usual.most_share_tasks / 2 + 1})
    expect_reductions_right(outer, usual.cells_per_thread + 1, 2);
}

}  // namespace
}  // namespace selvage::test
