// Each operation against the serial oracle, over random shapes, decompositions and amounts.
#include "array/arrays.hpp"

namespace selvage::test {
namespace {

constexpr int seeds = 120;

template <class T>
struct Sample {
  Sample(MPI_Comm world, Random& choices)
      : comm(world),
        random(choices),
        dense(Dense<T>::make(random.shape(static_cast<int>(random.between(1, random.one_in(4) ? 6 : 3))),
                             [n = 0](const Ints&) mutable { return static_cast<T>(++n); })),
        x(scatter(random_grid(random, comm, dense.shape), dense.cells)),
        axis(static_cast<int>(random.between(0, x.axes() - 1))),
        n(dense.shape[axis]) {}

  /// Arrays for results, each on a grid of its own.
  std::vector<Array<T>> elsewhere(const Ints& shape, std::size_t count) {
    std::vector<Array<T>> arrays;
    arrays.reserve(count);
    for (std::size_t i = 0; i < count; ++i) arrays.emplace_back(random_grid(random, comm, shape));
    return arrays;
  }

  MPI_Comm comm;
  Random& random;
  Dense<T> dense;
  Array<T> x;
  int axis;
  Index n;
};

/// Compares this rank's cells where they lie, without `gather`.
template <class T>
void expect_holds(const Array<T>& array, const Dense<T>& expected) {
  EXPECT_EQ(Ints(array.shape()), expected.shape);
  const Box own = array.grid().owned();
  std::vector<Window> windows;
  windows.reserve(own.axes());
  for (int a = 0; a < own.axes(); ++a) windows.push_back({own.lo[a], own.hi[a], 1});
  array.read_on_host([&](const std::byte* bytes) {
    const auto* cells = reinterpret_cast<const T*>(bytes);
    EXPECT_EQ(std::vector<T>(cells, cells + own.size()), sliced(expected, windows).cells);
  });
}

template <class Body>
void expect_one_exchange(MPI_Comm comm, const Body& body) {
  const Traffic before = traffic(comm);
  body();
  const Traffic sent = traffic(comm) - before;
  EXPECT_LE(sent.exchanges, 1);
  EXPECT_LT(sent.messages, size_of(comm));
}

TEST(Property, ScatterGatherAndCopyKeepEveryCell) {
  on_every_path(seeds, [](MPI_Comm comm, Random& random) {
    Sample<std::int16_t> s(comm, random);
    expect_holds(s.x, s.dense);
    const auto other = s.elsewhere(s.dense.shape, 1).front();
    expect_one_exchange(comm, [&] { copy(s.x, other); });
    expect_holds(other, s.dense);
    EXPECT_EQ(gather(other), s.dense.cells);
  });
}

TEST(Property, RotationsMatchTheOracle) {
  on_every_path(seeds, [](MPI_Comm comm, Random& random) {
    Sample<double> s(comm, random);
    const Index k = random.between(-3 * s.n - 1, 3 * s.n + 1);
    expect_holds(rotate(s.x, s.axis - s.x.axes(), k), rolled(s.dense, s.axis, k));

    const Index left = random.between(0, random.one_in(5) ? s.n + 2 : 2);
    const Index right = random.between(0, random.one_in(5) ? s.n + 2 : 2);
    std::vector<Array<double>> results;
    if (random.one_in(3)) {
      results = s.elsewhere(s.dense.shape, left + right + 1);
      expect_one_exchange(comm, [&] { multi_rotate(s.x, s.axis, left, right, results); });
    } else {
      expect_one_exchange(comm, [&] { results = multi_rotate(s.x, s.axis, left, right); });
      EXPECT_TRUE(results.front().grid() == s.x.grid());
    }
    EXPECT_EQ(std::ssize(results), left + right + 1);
    for (Index i = 0; i < std::ssize(results); ++i)
      expect_holds(results[i], rolled(s.dense, s.axis, left - i));
  });
}

TEST(Property, ShiftsMatchTheOracle) {
  on_every_path(2 * seeds, [](MPI_Comm comm, Random& random) {
    Sample<int> s(comm, random);
    const Index k = random.between(-6 * s.n - 1, 6 * s.n + 1) / random.between(1, 6);
    const auto sides = random.sides(false);
    const Dense<int> expected = shifted(s.dense, s.axis, k, sides.first, sides.second);
    expect_holds(shift(s.x, s.axis, k, boundary_of(sides)), expected);
    const auto other = s.elsewhere(s.dense.shape, 1).front();
    expect_one_exchange(comm, [&] { shift(s.x, s.axis, k, boundary_of(sides), other); });
    expect_holds(other, expected);
  });
}

TEST(Property, SlicesMatchTheOracleAndStayWithTheirOwners) {
  on_every_path(seeds, [](MPI_Comm comm, Random& random) {
    Sample<std::int16_t> s(comm, random);
    for (int depth = 0; depth < 2; ++depth) {
      const auto windows = random.windows(s.dense.shape);
      const auto part = slice(s.x, ranges_of(windows));
      s.dense = sliced(s.dense, windows);
      expect_holds(part, s.dense);
      for (const Ints& cell : indices_of(s.dense.shape)) {
        EXPECT_EQ(part.grid().owned().contains(cell), s.x.grid().owned().contains(through(windows, cell)));
      }
      s.x = part;
    }
  });
}

TEST(Property, MultiSlicesMatchTheOracle) {
  on_every_path(seeds, [](MPI_Comm comm, Random& random) {
    Sample<double> s(comm, random);
    std::vector<Window> windows = random.windows(s.dense.shape);
    const Ranges ranges = ranges_of(windows);
    Window& window = windows[s.axis];
    const Index width = random.between(0, std::min<Index>(window.end - window.start, 7));
    const Index left = random.between(0, width);
    window.end -= width;

    std::vector<Array<double>> results;
    expect_one_exchange(comm, [&] { results = multi_slice(s.x, ranges, s.axis, left, width - left); });
    const auto others = s.elsewhere(shape_of(windows), width + 1);
    expect_one_exchange(comm, [&] { multi_slice(s.x, ranges, s.axis, left, width - left, others); });
    for (Index i = 0; i <= width; ++i, ++window.start, ++window.end) {
      expect_holds(results.at(i), sliced(s.dense, windows));
      expect_holds(others.at(i), sliced(s.dense, windows));
      if (i == left) {
        EXPECT_TRUE(results.front().grid() == slice(s.x, ranges_of(windows)).grid());
      }
    }
  });
}

TEST(Property, UpdatesMatchTheOracle) {
  on_every_path(seeds, [](MPI_Comm comm, Random& random) {
    Sample<int> s(comm, random);
    const auto windows = random.windows(s.dense.shape);
    const auto values = Dense<int>::make(shape_of(windows), [n = 0](const Ints&) mutable { return --n; });
    const Array<int> part = scatter(random_grid(random, comm, values.shape), values.cells);
    expect_one_exchange(comm, [&] {
      expect_holds(update_slice(s.x, part, ranges_of(windows)), updated(s.dense, values, windows));
    });
  });
}

}  // namespace
}  // namespace selvage::test
