#include <selvage/array/map.hpp>
#include <selvage/array/program.hpp>
#include <selvage/array/reductions.hpp>

#include "array/sizes/sizes.hpp"
#include "schedule/reduction.hpp"

namespace selvage::test {
namespace {

using Whole = Value<Index>;

/// A program whose one input has two rows, and whose columns are cut.
class TwoRows : public Program {
 public:
  explicit TwoRows(Index columns)
      : n(columns),
        x(input(scatter(Grid(MPI_COMM_WORLD, {2, n}, {.ranks = {1, 0}}), scrambled_cells<Index>(2 * n)))) {}

  [[nodiscard]] Index at(Index i, Index j) const { return scrambled(i * n + j % n); }

  [[nodiscard]] Array<Index> result_of(const Whole& value) {
    Array<Index> result = output(value);
    compile().run();
    return result;
  }

  Index n;
  Whole x;
};

struct Incremented {
  KOKKOS_FUNCTION Index operator()(Index cell) const { return cell + 1; }
};

TEST(Sizes, ProgramsAroundTheLargestKernelAndTheLargestSweep) {
  for (const Index count :
       around({usual.chain_arguments - 2, usual.most_kernels, usual.chain_instructions})) {
    SCOPED_TRACE(count);
    TwoRows p(2 * usual.chain_instructions);
    Whole operators = p.x;
    Whole arguments = p.x;
    Whole functors = p.x;
    for (Index k = 1; k <= count; ++k) {
      operators = operators + p.x;
      arguments = rotate(p.x, 1, k) - arguments;
      functors = map(Incremented(), functors);
    }
    EXPECT_TRUE(
        has_cells(p.result_of(operators), [&](Index i, Index j) { return (count + 1) * p.at(i, j); }));
    EXPECT_TRUE(has_cells(p.result_of(functors), [&](Index i, Index j) { return p.at(i, j) + count; }));
    EXPECT_TRUE(has_cells(p.result_of(arguments), [&](Index i, Index j) {
      Index total = 0;
      for (Index k = 0; k <= count; ++k) total = p.at(i, j + k) - total;
      return total;
    }));
  }
}

TEST(Sizes, StencilsAroundTheReachThatIsNear) {
  for (const Index reach : around({usual.near_cells / 4, usual.near_cells / 2, usual.near_cells})) {
    for (const Index depth : around({usual.most_exact_stencils + 1})) {
      TwoRows p(9 * usual.near_cells);
      Whole u = p.x;
      for (Index level = 0; level < depth; ++level) u = u + 2 * rotate(u, 1, reach);
      const std::function<Index(Index, Index, Index)> expected = [&](Index i, Index j, Index level) {
        return level == 0 ? p.at(i, j) : expected(i, j, level - 1) + 2 * expected(i, j + reach, level - 1);
      };
      EXPECT_TRUE(has_cells(p.result_of(u), [&](Index i, Index j) { return expected(i, j, depth); }))
          << reach;
    }
  }
}

TEST(Sizes, ConstantsAroundTheLargestThatIsFolded) {
  for (const Index columns : around({usual.largest_folded_broadcast / 2})) {
    TwoRows p(columns);
    const Whole rows = p.constant(Grid(MPI_COMM_WORLD, {2, 1}), Ints{1000, 2000});
    EXPECT_TRUE(has_cells(p.result_of(p.x + broadcast(rows, p.x.grid())),
                          [&](Index i, Index j) { return p.at(i, j) + 1000 * (i + 1); }));
  }
}

TEST(Sizes, SumsAcrossRanksAroundTheMostPartialResults) {
  const detail::Reduction exact_sum{.type = detail::cell_type_of<double>()};
  for (const Index n : around({usual.small_partial_bytes / exact_sum.partial_bytes()})) {
    const std::vector<double> cells = scrambled_cells<double>(4 * n);
    std::vector<double> sums(n);
    for (Index i = 0; i < 4 * n; ++i) sums[i % n] += cells[i];
    EXPECT_TRUE(gather(sum(scatter(Grid(MPI_COMM_WORLD, {4, n}, {.ranks = {0, 1}}), cells), 0)) == sums) << n;
  }
}

}  // namespace
}  // namespace selvage::test
