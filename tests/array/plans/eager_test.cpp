// The eager transposes, reshapes, broadcasts and reductions, against the oracle.
#include "array/plans/planned.hpp"
#include "array/plans/twin_arithmetic.hpp"

namespace selvage::test {
namespace {

constexpr int eager_seeds = 40;

template <class T>
struct EagerSample {
  EagerSample(MPI_Comm comm, Random& random, int fewest_axes = 1, int most_axes = 6)
      : axes(static_cast<int>(random.between(fewest_axes, random.one_in(4) ? most_axes : 3))),
        dense(random_cells<T>(random, random.shape(axes))),
        x(scatter(random_grid(random, comm, dense.shape), dense.cells)) {}

  int axes;
  Dense<T> dense;
  Array<T> x;
};

TEST(Eager, ATransposeLeavesEveryCellOnItsRank) {
  on_every_path(eager_seeds, [](MPI_Comm comm, Random& random) {
    const EagerSample<double> s(comm, random);
    Ints order = random.permutation(s.axes);
    Array<double> turned;
    EXPECT_TRAFFIC(comm, Traffic{}, turned = transpose(s.x, order));
    EXPECT_EQ(mismatch(turned, permuted(s.dense, order)), "");
    EXPECT_EQ(shard_sizes(turned.grid()), shard_sizes(s.x.grid()));
    std::ranges::sort(order, std::greater());
    EXPECT_EQ(mismatch(transpose(s.x), permuted(s.dense, order)), "");
  });
}

TEST(Eager, AReshapeLiesOnTheDefaultGridAndSendsEachCellOnceAtMost) {
  on_every_path(eager_seeds, [](MPI_Comm comm, Random& random) {
    const EagerSample<int> s(comm, random);
    Ints shape(random.between(1, 4), 1);
    for (const Index extent : s.dense.shape) shape[random.between(0, std::ssize(shape) - 1)] *= extent;
    Array<int> result;
    const Traffic sent = total_traffic(comm, [&] { result = reshape(s.x, shape); });
    EXPECT_EQ(mismatch(result, {shape, s.dense.cells}), "");
    EXPECT_TRUE(result.grid() == Grid(comm, shape));
    EXPECT_LE(sent.exchanges, 1);
    EXPECT_LE(sent.bytes, std::ssize(s.dense.cells) * static_cast<Index>(sizeof(int)));
  });
}

TEST(Eager, UnitAxesComeAndGoWithoutMovingACell) {
  on_every_path(eager_seeds, [](MPI_Comm comm, Random& random) {
    const EagerSample<double> s(comm, random, 1, 5);
    const auto axis = static_cast<int>(random.between(0, s.axes));
    Array<double> wider;
    Array<double> back;
    EXPECT_TRAFFIC(comm, Traffic{}, back = squeeze(wider = expand_dims(s.x, axis - s.axes - 1), axis));
    EXPECT_EQ(mismatch(wider, {with_axis(s.dense.shape, axis, 1), s.dense.cells}), "");
    EXPECT_EQ(mismatch(back, s.dense), "");
    EXPECT_TRUE(back.grid() == s.x.grid());
  });
}

TEST(Eager, ABroadcastFillsTheGridThatIsGiven) {
  on_every_path(eager_seeds, [](MPI_Comm comm, Random& random) {
    const Ints shape = random.shape(static_cast<int>(random.between(0, 4)));
    Ints small(shape.begin() + random.between(0, std::ssize(shape)), shape.end());
    for (Index& extent : small) extent = random.one_in(2) ? 1 : extent;
    const Dense<int> dense = random_cells<int>(random, small);
    const Grid grid = random_grid(random, comm, shape);
    const Array<int> result = broadcast(scatter(random_grid(random, comm, small), dense.cells), grid);
    EXPECT_EQ(mismatch(result, stretched(dense, shape)), "");
    EXPECT_TRUE(result.grid() == grid);
  });
}

template <class T>
void expect_reductions_match(MPI_Comm comm, Random& random) {
  const EagerSample<T> s(comm, random);
  const std::optional<int> axes[] = {std::nullopt, static_cast<int>(random.between(0, s.axes - 1))};
  for (const std::optional<int>& axis : axes) {
    for (const Binary op : {Binary::add, Binary::multiply, Binary::minimum, Binary::maximum}) {
      if (op == Binary::multiply && !std::is_integral_v<T>) continue;
      const Index cells = axis ? s.dense.shape[*axis] : cell_count(s.dense.shape);
      if (cells == 0 && (op == Binary::minimum || op == Binary::maximum)) {
        EXPECT_ERROR("no cells", twin::reduction_of(op, s.x, axis));
      } else {
        EXPECT_EQ(mismatch(twin::reduction_of(op, s.x, axis), folded(op, s.dense, axis)), "");
      }
    }
  }
}

TEST(Eager, ReductionsMatchTheOracle) {
  on_every_path(eager_seeds, expect_reductions_match<double>);
  on_every_path(eager_seeds, expect_reductions_match<int>);
}

}  // namespace
}  // namespace selvage::test
