#include <selvage/exchange/halo.hpp>

#include "array/sizes/sizes.hpp"

namespace selvage::test {
namespace {

/// Each rank has so many whole rows.
template <class T>
struct Banded {
  Banded(Index rows, Index columns)
      : n(columns),
        cells(scrambled_cells<T>(rows * size_of() * n)),
        x(scatter(Grid(MPI_COMM_WORLD, {rows * size_of(), n}, {.ranks = {0, 1}}), cells)) {}

  /// The cells that a shift along the rows gives.
  [[nodiscard]] auto shifted_by(Index k, Pad pad = Pad::wrap) const {
    Ints sources;
    for (Index j = 0; j < n; ++j) sources.push_back(land(j + k, n, {pad}).index.value_or(-1));
    return [this, sources](Index i, Index j) { return sources[j] < 0 ? T{-1} : cells[i * n + sources[j]]; };
  }

  Index n;
  std::vector<T> cells;
  Array<T> x;
};

/// A slab counts short rows as longer than they are, so the change to two comes at many sizes of array.
template <class T>
void expect_shifts_around_one_slab(Index columns, Index k) {
  const Index slab_rows = usual.slab_bytes / columns / static_cast<Index>(sizeof(T));
  for (const Index rows : growing(slab_rows / 8, 3 * slab_rows, 50)) {
    const Banded<T> b(rows, columns);
    EXPECT_TRUE(has_cells(rotate(b.x, 1, k), b.shifted_by(k)));
    EXPECT_TRUE(has_cells(shift(b.x, 1, -k, Boundary::reflect()), b.shifted_by(-k, Pad::reflect)));
    EXPECT_TRUE(has_cells(shift(b.x, 1, k, Boundary::constant(-1)), b.shifted_by(k, Pad::constant)));
  }
}

TEST(Sizes, ShiftsAroundOneSlab) {
  expect_shifts_around_one_slab<double>(10, 1);
  expect_shifts_around_one_slab<double>(100, 15);
  expect_shifts_around_one_slab<std::int8_t>(100, 19);
}

TEST(Sizes, MultiRotationsAroundTheLeastShareOfASlab) {
  constexpr Index columns = 300;
  const Index results = usual.slab_bytes / usual.least_share_bytes;
  for (const Index left : around({results / 4})) {
    for (Index rows = 1; rows <= 12; ++rows) {
      const Banded<float> b(rows, columns);
      const auto all = multi_rotate(b.x, 1, left, results / 4);
      for (Index i = 0; i < std::ssize(all); ++i) EXPECT_TRUE(has_cells(all[i], b.shifted_by(left - i)));
    }
  }
}

TEST(Sizes, MultiRotationsAroundTheSizeThatIsStreamed) {
  const Index columns = usual.streaming_row_bytes / 8 + 1;
  for (const Index more : {0, 1}) {
    const Banded<double> b(usual.streaming_bytes / 5 / (8 * columns) + more, columns);
    const auto all = multi_rotate(b.x, 1, 2, 2);
    for (Index i = 0; i < 5; ++i) EXPECT_TRUE(has_cells(all[i], b.shifted_by(2 - i)));
  }
}

template <class T>
void expect_transposes() {
  for (const Index rows : around({usual.least_transposed_side, 256})) {
    for (const Index columns : around({usual.least_touched_bytes / static_cast<Index>(sizeof(T)), 1024})) {
      const Banded<T> b(rows, columns);
      EXPECT_TRUE(has_cells(transpose(b.x, {1, 0}), [&](Index i, Index j) { return b.cells[j * b.n + i]; }));
    }
  }
}

TEST(Sizes, TransposesAroundWholeTilesAndSlabs) {
  expect_transposes<std::int8_t>();
  expect_transposes<std::int16_t>();
  expect_transposes<float>();
  expect_transposes<double>();
}

template <class T>
void expect_every_second_cell() {
  for (Index columns = 2; columns <= 70; ++columns) {
    const Banded<T> b(3, columns);
    const Ranges odd = {{}, {1, to_end, 2}};
    EXPECT_TRUE(has_cells(slice(b.x, odd), [&](Index i, Index j) { return b.cells[i * b.n + 2 * j + 1]; }));
    EXPECT_TRUE(has_cells(update_slice(b.x, slice(b.x, {{}, {0, columns / 2}}), odd),
                          [&](Index i, Index j) { return b.cells[i * b.n + (j % 2 == 0 ? j : j / 2)]; }));
    EXPECT_TRUE(has_cells(shift(b.x, 1, columns - 1, Boundary::constant(-1)),
                          b.shifted_by(columns - 1, Pad::constant)));
  }
}

TEST(Sizes, StepsOfTwoAndConstantsAroundWholeVectors) {
  expect_every_second_cell<float>();
  expect_every_second_cell<double>();
}

TEST(Sizes, MoreOperationsInTurnThanAreKept) {
  for (const Index amounts : around({usual.recent_entries})) {
    const Banded<int> b(3, 2 * usual.recent_entries);
    for (Index k = 0; k < 3 * amounts; ++k)
      EXPECT_TRUE(has_cells(rotate(b.x, 1, k % amounts), b.shifted_by(k % amounts)));
  }
}

TEST(Sizes, NewArraysAreZeroAroundWholeSlabs) {
  for (const Index bytes : around({usual.zeroed_slab_bytes, 2 * usual.zeroed_slab_bytes})) {
    const Banded<std::int8_t> b(1, bytes);
    b.x.zero();
    EXPECT_TRUE(has_cells(b.x, [](Index, Index) { return 0; }));
  }
}

TEST(Sizes, MessagesAroundTheSizeThatHasTwoLanes) {
  if (size_of() == 1) GTEST_SKIP() << "one rank sends nothing";
  for (const Index columns : {usual.double_buffer_bytes / 8, usual.double_buffer_bytes / 8 + 1}) {
    const Banded<double> b(1, columns);
    const Array<double> last = rotate(rotate(rotate(b.x, 0, 1), 0, 1), 0, 1);
    EXPECT_TRUE(
        has_cells(last, [&](Index i, Index j) { return b.cells[(i + 3) % size_of() * columns + j]; }));
  }
}

/// The columns are cut, so the ghosts are many short rows.
void expect_halo_right(Index rows, Index width) {
  const Index own = 2 * width + 1;
  const Index n = own * size_of();
  const Index stride = own + 2 * width;
  const Halo halo(Grid(MPI_COMM_WORLD, {rows, n}, {.ranks = {1, 0}}), Stencil::star({{0, 0}, {width, width}}),
                  Boundary::periodic());
  const auto value = [&](Index place) {
    return scrambled(place / stride * n + (rank_in() * own + place % stride - width + n) % n);
  };
  const auto is_ghost = [&](Index place) { return place % stride < width || place % stride >= width + own; };
  std::vector<Index> u(rows * stride);
  for (Index place = 0; place < rows * stride; ++place) u[place] = is_ghost(place) ? -1 : value(place);
  Index wrong = 0;
  exchange(halo.of(u.data(), halo.extents()));
  for (Index place = 0; place < rows * stride; ++place) wrong += u[place] != value(place) ? 1 : 0;
  // All owned cells but the middle one have a ghost.
  halo.accumulate(halo.of(u.data(), halo.extents()));
  for (Index place = 0; place < rows * stride; ++place)
    wrong += !is_ghost(place) && u[place] != value(place) * (place % stride == 2 * width ? 1 : 2) ? 1 : 0;
  EXPECT_EQ(wrong, 0) << rows << " rows with " << width << " ghosts";
}

TEST(Sizes, HalosAroundOneSlab) {
  for (const Index width : {Index{1}, usual.twin_bytes / 8, usual.twin_bytes / 8 + 1}) {
    const Index slab_rows = usual.slab_bytes / std::max(8 * width, usual.least_touched_bytes);
    for (const Index rows : around({slab_rows, 3 * slab_rows / 2, 2 * slab_rows}))
      expect_halo_right(rows, width);
  }
}

}  // namespace
}  // namespace selvage::test
