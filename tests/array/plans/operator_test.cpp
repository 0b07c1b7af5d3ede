// Bit operators, neighbours as values, and the index of each cell.
#include <sstream>

#include "array/plans/planned.hpp"
#include "array/plans/twin_maps.hpp"

namespace selvage::test {
namespace {

template <class T>
using Lists = std::vector<std::vector<T>>;

template <class A, class B>
concept HasBitAnd = requires(A a, B b) { a & b; };
template <class A, class B>
concept HasShift = requires(A a, B b) { a << b; };

static_assert(HasBitAnd<Value<bool>, bool> && HasBitAnd<int, Value<std::uint8_t>> &&
              HasShift<int, Value<int>>);
static_assert(!HasBitAnd<Real, Real> && !HasBitAnd<Value<int>, double> &&
              !HasBitAnd<Value<int>, Value<bool>>);
static_assert(!HasShift<Value<bool>, int> && !HasShift<Real, int> && !HasShift<std::ostream&, Value<int>>);

TEST(BitOperators, WorkOnIntegers) {
  Sketch s(scatter(Grid(MPI_COMM_WORLD, {4}), std::vector<int>{12, -12, 0, -1}));
  Value<int> y = s.x;
  ((((y &= 14) |= 1) ^= 4) <<= 3) >>= 1;
  y %= 7;
  EXPECT_EQ(s.giving({s.x & 10, 10 | s.x, s.x ^ 10, ~s.x, s.x << 2, s.x >> 3, y}).cells,
            (Lists<int>{{8, 0, 0, 10},
                        {14, -2, 10, -1},
                        {6, -2, 10, -11},
                        {-13, 11, -1, 0},
                        {48, -48, 0, -4},
                        {1, -2, 0, -1},
                        {1, 4, 6, 2}}));
}

TEST(BitOperators, KeepBoolsAtZeroAndOne) {
  Sketch<int> s(MPI_COMM_WORLD, {4});
  const Value<bool> a = s.x >= 2;
  const Value<bool> b = s.x % 2 == 1;
  EXPECT_EQ(
      s.giving({cast<int>(a & b), cast<int>(a | b), cast<int>(a ^ b), cast<int>(~a), cast<int>(a ^ true)})
          .cells,
      (Lists<int>{{0, 0, 0, 1}, {0, 1, 1, 1}, {0, 1, 1, 0}, {1, 1, 0, 0}, {1, 1, 0, 0}}));
}

TEST(BitOperators, ShiftEverythingOutForACountThatIsOutOfRange) {
  Sketch s(scatter(Grid(MPI_COMM_WORLD, {5}), std::vector<std::int8_t>{-1, 0, 1, 7, 8}));
  EXPECT_EQ(s.giving({3 << s.x, -100 >> s.x, 100 >> s.x, s.x << 256, s.x >> -255}).cells,
            (Lists<std::int8_t>{{0, 3, 6, -128, 0},
                                {-1, -100, -50, -1, -1},
                                {0, 100, 50, 0, 0},
                                {0, 0, 0, 0, 0},
                                {-1, 0, 0, 0, 0}}));
}

TEST(BitOperators, LeaveStreamsAlone) {
  std::ostringstream text;
  text.flags(std::ios::hex | std::ios::showbase);
  text << (6 & 3) << ' ' << std::dec << Point{1, 2}.axes();
  EXPECT_EQ(text.str(), "0x2 2");
}

/// No two offsets have the same weight. It takes windows, neighbours and the oracle's windows alike.
struct Weighted {
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
  template <class Cells, class Number>
  KOKKOS_FUNCTION auto operator()(const Cells& w, const Number& k) const {
    auto total = k * w(Point{0, 0});
    for (int di = -2; di <= 2; ++di) {
      for (int dj = -2; dj <= 2; ++dj) total = 0.9 * total + w(di, dj);
    }
    return total;
  }
};

TEST(NeighborValues, HaveTheBitsOfAWindowAtEveryCorner) {
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Dense<double> cells = counted({random.between(1, 6), random.between(1, 6)}, 1);
    const Walls walls = {random.sides(false), random.sides(false)};
    Sketch s(array_of(MPI_COMM_WORLD, cells));
    const Neighbors<double> w = neighbors(s.x, Stencil::box(2), twin::boundaries_of(walls));
    const auto expected = Dense<double>::make(cells.shape, [&](const Ints& at) {
      return Weighted()(DenseWindow<double>{cells, walls, at}, cells.at(at));
    });
    EXPECT_EQ(s.giving({Weighted()(w, s.x), map(Weighted(), w, s.x)}).cells,
              Lists<double>(2, expected.cells));
  }
}

// nvcc has no generic lambdas for both the host and a device.
#if !defined(__NVCC__)
TEST(NeighborValues, LetOneLambdaServeAsOperatorsAndAsAMap) {
  const auto diffuse = KOKKOS_LAMBDA(const auto& w, const auto& k) {
    return w(0) + k * (w(-1) - 2.0 * w(0) + w(1));
  };
  Sketch s(scatter(Grid(MPI_COMM_WORLD, {4}), Values{8, 0, 0, 4}));
  const auto w = neighbors(s.x, Stencil::star(1), Boundary::edge());
  const Real k = s.parameter(0.25);
  EXPECT_EQ(s.giving({diffuse(w, k), map(diffuse, w, k)}).cells, Lists<double>(2, {6, 2, 1, 3}));
}
#endif

TEST(NeighborValues, SendOnlyWhatIsRead) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch s(comm, {16});
    const auto run = s.giving({neighbors(s.x, Stencil::star(3), Boundary::periodic())(1)});
    EXPECT_EQ(run.cells[0], rotated_by(1));
    EXPECT_TRUE(run.within(1, 4, 4));
    EXPECT_EQ(run.plain, run.sent);
  });
}

TEST(NeighborValues, MustBeInTheStencil) {
  Sketch s(MPI_COMM_WORLD, {4, 6});
  const auto w = neighbors(s.x, Stencil::star(1), Boundary::edge());
  EXPECT_ERROR("neighbors: the offset (1, 1) is outside the stencil", w(1, 1));
  EXPECT_ERROR("(0, -2) is outside the stencil", w(Point{0, -2}));
  EXPECT_ERROR("(0, 0) is outside the stencil", neighbors(s.x, Stencil::offsets({{1, 0}}), {})(0, 0));
  EXPECT_ERROR("the offset is (1), but the 4x6 value has 2 axes", w(1));
  EXPECT_ERROR("has 2 axes", w(0, 0, 0, 0, 0, 0, 0, 0, 0));
  EXPECT_ERROR("has 2 axes", w(Point{}));
  EXPECT_ERROR("handle is empty", Neighbors<double>()(0, 0));
}

TEST(Indices, AreGlobalAlongEachAxis) {
  for (const Ints& extents : {Ints{7}, Ints{5, 70}, Ints{3, 0}, Ints{2, 3, 4, 5}}) {
    Sketch<Index> s(MPI_COMM_WORLD, extents);
    std::vector<Value<Index>> indices;
    Lists<Index> expected;
    for (int a = 0; a < s.grid.axes(); ++a) {
      indices.push_back(s.index(s.grid, a % 2 == 0 ? a : a - s.grid.axes()));
      expected.push_back(Dense<Index>::make(extents, [&](const Ints& at) { return at[a]; }).cells);
    }
    const auto run = s.giving(indices);
    EXPECT_EQ(run.cells, expected);
    EXPECT_TRUE(run.is_silent());
  }
}

TEST(Indices, NeedAnAxisOfTheGridButNoMemoryToBeRecorded) {
  Program program;
  const Grid grid(MPI_COMM_WORLD, {Index{1} << 50});
  EXPECT_EQ(program.index(grid, 0).shape(), grid.shape());
  EXPECT_ERROR("program.index: ", program.index(grid, 1));
  EXPECT_ERROR("program.index: ", program.index(Grid(MPI_COMM_WORLD, {}), 0));
}

}  // namespace
}  // namespace selvage::test
