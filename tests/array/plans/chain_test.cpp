// One operator over all rotations of an axis, or over all its cells, is a reduction.
#include "array/plans/planned.hpp"
#include "array/plans/twin_arithmetic.hpp"

namespace selvage::test {
namespace {

using Whole = Value<int>;
using Wholes = std::vector<int>;

/// `x` rotated by each of the offsets, joined from the left.
template <class T>
Value<T> chain_of(const Value<T>& x, const Ints& offsets, Binary op = Binary::add, int axis = 0) {
  Value<T> total = rotate(x, axis, offsets.front());
  for (std::size_t i = 1; i < offsets.size(); ++i)
    total = twin::recorded(op, total, rotate(x, axis, offsets[i]));
  return total;
}

Ints offsets_below(Index n) { return counted<Index>({n}).cells; }

TEST(Chains, OfAllRotationsAreOneReductionInAnyOrderAndNesting) {
  for (int seed = 0; seed < 6; ++seed) {
    Random random(seed);
    Sketch<int> s(MPI_COMM_WORLD, {8});
    std::vector<Whole> terms;
    for (const Index k : random.permutation(8)) terms.push_back(k == 0 ? s.x : rotate(s.x, 0, k));
    for (; terms.size() > 1; terms.pop_back())
      terms[random.between(0, std::ssize(terms) - 2)] += terms.back();
    const auto run = s.giving(terms);
    EXPECT_EQ(run.cells[0], Wholes(8, 28));
    EXPECT_EQ(run.sizes[0], shard_sizes(s.grid));
    EXPECT_EQ(run.fired("reduce_rotations"), 1) << run.text;
    EXPECT_LE(run.sent.exchanges, 4);
  }
}

TEST(Chains, TakeRoundsLogarithmicInTheRanks) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch<int> one(comm, {32});
    const auto added = one.giving({chain_of(one.x, offsets_below(32))});
    EXPECT_EQ(added.cells[0], Wholes(32, 496));
    EXPECT_TRUE(added.within(2, 8, 16));

    Sketch<int> two(comm, {32});
    const auto both = two.giving(
        {chain_of(two.x, offsets_below(32)), chain_of(two.x, offsets_below(32), Binary::multiply)});
    EXPECT_EQ(both.cells, (std::vector{Wholes(32, 496), Wholes(32, 0)}));
    EXPECT_TRUE(both.within(4, 16, 32));
  });
}

TEST(Chains, MayHaveScalarsAmongTheirTerms) {
  Sketch<int> s(MPI_COMM_WORLD, {8});
  const auto run =
      s.giving({1000 + chain_of(s.x, {0, 1, 2}) + s.parameter(100) + chain_of(s.x, {3, 4, 5, 6, 7})});
  EXPECT_EQ(run.cells[0], Wholes(8, 1128));
  EXPECT_EQ(run.fired("reduce_rotations"), 1) << run.text;
}

TEST(Chains, OverTwoArraysAreTwoReductions) {
  Sketch<int> s(MPI_COMM_WORLD, {4});
  const Whole y = s.other(100);
  const auto run = s.giving({chain_of(s.x, {0, 2}) + chain_of(y, {3, 1, 0, 2}) + chain_of(s.x, {1, 3})});
  EXPECT_EQ(run.cells[0], Wholes(4, 412));
  EXPECT_EQ(run.fired("reduce_rotations"), 2) << run.text;
}

TEST(Chains, WithEveryOffsetTwiceAreTwiceTheSum) {
  Sketch<int> s(MPI_COMM_WORLD, {4});
  const auto run = s.giving({chain_of(s.x, {0, 1, 2, 3, 3, 1, 2, 0})});
  EXPECT_EQ(run.cells[0], Wholes(4, 12));
  EXPECT_EQ(run.fired("reduce_rotations"), 1) << run.text;
}

TEST(Chains, ThatDoNotCoverTheAxisEvenlyAreNoReduction) {
  Sketch<int> s(MPI_COMM_WORLD, {4});
  const Whole most = chain_of(s.x, {0, 1, 2});
  const Whole last = rotate(s.x, 0, 3);
  const auto run = s.giving(
      {most, chain_of(s.x, {1, 1, 0, 2, 3}), most * last, most - last, most + rotate(s.other(100), 0, 3)});
  const std::vector<Wholes> expected = {
      {3, 6, 5, 4}, {7, 8, 9, 6}, {9, 0, 5, 8}, {0, 6, 4, 2}, {106, 106, 106, 106}};
  EXPECT_EQ(run.cells, expected);
  EXPECT_EQ(run.fired("reduce_rotations"), 0) << run.text;
}

TEST(Chains, OfAFewNeighborsStayAStencil) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch<int> s(comm, {16});
    const auto run = s.giving({chain_of(s.x, offsets_below(4))});
    EXPECT_EQ(run.cells[0], (Wholes{6, 10, 14, 18, 22, 26, 30, 34, 38, 42, 46, 50, 54, 42, 30, 18}));
    EXPECT_TRUE(run.within(1, 4, 12));
  });
}

TEST(Chains, ReduceAnAxisOfAnyLengthWithAnyOperator) {
  for (const Index n : {1, 2, 6, 7}) {
    for (const Binary op : {Binary::add, Binary::multiply, Binary::minimum, Binary::maximum}) {
      const Dense<int> cells = counted<int>({3, n}, 1);
      Sketch s(array_of(MPI_COMM_WORLD, cells));
      const auto run = s.giving({chain_of(s.x, offsets_below(n), op, 1)});
      EXPECT_EQ(run.cells[0], stretched(Dense<int>{{3, 1}, folded(op, cells, 1).cells}, cells.shape).cells);
      EXPECT_EQ(run.fired("reduce_rotations"), n > 1 ? 1 : 0) << run.text;
    }
  }
}

TEST(Chains, OfAllSingleCellsAreOneReduction) {
  for (const Index cells : {5, 6}) {
    Sketch<int> s(MPI_COMM_WORLD, {6, 2});
    Whole total = slice(s.x, {{0, 1}});
    for (Index i = 1; i < cells; ++i) total += slice(s.x, {{i, i + 1}});
    const auto run = s.giving({total});
    EXPECT_EQ(run.cells[0], (cells == 6 ? Wholes{30, 36} : Wholes{20, 25}));
    EXPECT_EQ(run.sizes[0], shard_sizes(slice(s.array, {{0, 1}}).grid()));
    EXPECT_EQ(run.fired("reduce_cells"), cells == 6 ? 1 : 0) << run.text;
  }
}

TEST(Chains, OfFloatsKeepTheirOrderAndTheirBits) {
  Sketch s(scatter(Grid(MPI_COMM_WORLD, {4}), Values{1e17, 1, -1e17, 1}));
  const auto run = s.giving({chain_of(s.x, offsets_below(4))});
  EXPECT_EQ(run.cells[0], (Values{1, 0, 1, 0}));
  EXPECT_EQ(run.fired("reduce_rotations"), 0) << run.text;
}

TEST(Chains, OfFloatsReduceIfTheyMayBeReassociatedOrNeedNoRounding) {
  Sketch added(MPI_COMM_WORLD, {6});
  const auto total = added.giving({chain_of(added.x, offsets_below(6))}, {.reassociate = true});
  EXPECT_EQ(total.cells[0], Values(6, 15));
  EXPECT_EQ(total.fired("reduce_rotations"), 1) << total.text;

  Sketch compared(MPI_COMM_WORLD, {6});
  const auto largest = compared.giving({chain_of(compared.x, offsets_below(6), Binary::maximum)});
  EXPECT_EQ(largest.cells[0], Values(6, 5));
  EXPECT_EQ(largest.fired("reduce_rotations"), 1) << largest.text;
}

}  // namespace
}  // namespace selvage::test
