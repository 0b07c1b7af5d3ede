#include <complex>

#include "bindings/c/c_arrays.hpp"
#include "support/allocations.hpp"

namespace selvage::test {
namespace {

using Sides = std::vector<std::pair<Side, Side>>;

selvage_boundaries c_boundaries(const Sides& sides) {
  selvage_boundaries boundaries = {};
  for (std::size_t a = 0; a < sides.size(); ++a) {
    boundaries.low[a] = c_boundary(sides[a].first);
    boundaries.high[a] = c_boundary(sides[a].second);
  }
  return boundaries;
}

/// A field with a halo of its own, every option chosen at random, and one axis of two tracers.
class RandomField {
 public:
  RandomField(Random& random, Random& own) : axes_(static_cast<int>(random.between(1, 3))) {
    shape_ = random_shape(random, axes_);
    grid_ = random_grid(random, shape_);
    make_halo(random);
    places_ = random.permutation(axes_ + 1);
    Ints extents(axes_ + 1, 2);
    for (int a = 0; a < axes_; ++a) {
      faces_.push_back(random.one_in(4) ? 1 : 0);
      extents[places_[a]] = extents_of(owned_by(grid_))[a] + below_[a] + above_[a] + faces_[a];
    }
    selvage_field& field = array_.emplace(own, extents).field;
    field.halo = halo_;
    std::copy_n(places_.begin(), axes_, field.grid_axes);
    std::ranges::copy(faces_, field.staggered);
    if (random.one_in(2)) return;
    sides_[0] = random.sides(true);  // the other axes keep those of the halo
    *boundaries_ = c_boundaries({sides_[0]});
    field.boundaries = boundaries_.get();
  }

  ~RandomField() {
    EXPECT_SUCCESS(selvage_grid_destroy(&grid_));
    EXPECT_SUCCESS(selvage_halo_destroy(&halo_));
  }

  [[nodiscard]] const selvage_field& field() const { return array_->field; }

  void fill() {
    for (const Ints& point : points_of(rank_in()))
      array_->memory[place_of(point)] = first_value(rank_in(), point);
    expected_ = array_->memory;
  }

  void expect_exchanged() {
    for (const Ints& point : ghosts_of(rank_in())) {
      const Origin origin = origin_of(point);
      if (!origin.is_open)
        expected_[place_of(point)] =
            origin.sign * (origin.constant ? *origin.constant : value_of(origin.point));
    }
    EXPECT_EQ(array_->memory, expected_);
  }

  void expect_accumulated(int combine) {
    for (int rank = 0; rank < size_of(); ++rank) {
      for (const Ints& point : ghosts_of(rank)) {
        const Origin origin = origin_of(point);
        if (origin.is_open || origin.constant || !owns(rank_in(), origin.point)) continue;
        double& cell = expected_[place_of(origin.point)];
        const double ghost = origin.sign * first_value(rank, point);
        cell = combine == SELVAGE_SUM   ? cell + ghost
               : combine == SELVAGE_MIN ? std::min(cell, ghost)
                                        : std::max(cell, ghost);
      }
    }
    EXPECT_EQ(array_->memory, expected_);
  }

 private:
  struct Origin {
    Ints point;
    double sign = 1;
    std::optional<double> constant = {};
    bool is_open = false;
  };

  void make_halo(Random& random) {
    selvage_halo_options options = {};
    options.stencil = static_cast<int>(random.between(SELVAGE_STAR, SELVAGE_OFFSETS));
    const bool listed = options.stencil == SELVAGE_OFFSETS;
    Ints low;
    Ints spans;
    for (int a = 0; a < axes_; ++a) {
      low.push_back(random.between(0, 2));
      const Index high = random.between(0, 2);
      spans.push_back(low[a] + high + 1);
      options.radius.below[a] = listed ? 0 : low[a];
      options.radius.above[a] = listed ? 0 : high;
      below_.push_back(options.ghosts.below[a] = low[a] + random.between(0, 1));
      above_.push_back(options.ghosts.above[a] = high + random.between(0, 1));
      sides_.push_back(random.sides(true));
    }
    Ints list;
    for (Ints offset : indices_of(spans)) {
      std::ranges::transform(offset, low, offset.begin(), std::minus<>());
      const bool in_star = std::ranges::count(offset, 0) >= axes_ - 1;
      if (listed ? !random.one_in(3) : options.stencil == SELVAGE_STAR && !in_star) continue;
      offsets_.push_back(offset);
      list.insert(list.end(), offset.begin(), offset.end());
    }
    options.offset_count = listed ? static_cast<int>(offsets_.size()) : 0;
    options.offsets = list.data();
    options.boundaries = c_boundaries(sides_);
    EXPECT_SUCCESS(selvage_halo_create(grid_, &options, &halo_));
  }

  [[nodiscard]] Index points_along(int a) const {
    return shape_[a] + (sides_[a].first.pad == Pad::wrap ? 0 : faces_[a]);
  }

  /// In global indices, with the tracer last.
  [[nodiscard]] std::vector<Ints> points_of(int rank) const {
    const selvage_box box = owned_by(grid_, rank);
    Ints extents = extents_of(box);
    if (cell_count(extents) == 0) return {};
    for (int a = 0; a < axes_; ++a) extents[a] += below_[a] + above_[a] + faces_[a];
    extents.push_back(2);
    std::vector<Ints> points = indices_of(extents);
    for (Ints& point : points) {
      for (int a = 0; a < axes_; ++a) point[a] += box.lo[a] - below_[a];
    }
    return points;
  }

  [[nodiscard]] bool owns(int rank, const Ints& point) const {
    const selvage_box box = owned_by(grid_, rank);
    for (int a = 0; a < axes_; ++a) {
      const Index past = box.hi[a] == shape_[a] && box.hi[a] > box.lo[a] ? points_along(a) : box.hi[a];
      if (point[a] < box.lo[a] || point[a] >= past) return false;
    }
    return true;
  }

  /// The points that a rank holds but does not own, and those that the stencil reads from any that it holds.
  [[nodiscard]] std::vector<Ints> ghosts_of(int rank) const {
    const selvage_box box = owned_by(grid_, rank);
    std::vector<Ints> points = points_of(rank);
    std::erase_if(points, [&](const Ints& point) {
      const auto reads = [&](const Ints& offset) {
        for (int a = 0; a < axes_; ++a) {
          if (point[a] - offset[a] < box.lo[a] || point[a] - offset[a] >= box.hi[a] + faces_[a]) return false;
        }
        return true;
      };
      return owns(rank, point) || !(reads(Ints(axes_, 0)) || std::ranges::any_of(offsets_, reads));
    });
    return points;
  }

  /// The last axis was padded last, so it is undone first.
  [[nodiscard]] Origin origin_of(const Ints& point) const {
    Origin origin{point};
    for (int a = axes_ - 1; a >= 0; --a) {
      const Side& side = point[a] < 0 ? sides_[a].first : sides_[a].second;
      const Landing landing = land(point[a], points_along(a), side);
      origin.is_open = origin.is_open || (!landing.index && side.pad == Pad::open);
      if (origin.constant) continue;
      if (!landing.index) origin.constant = side.value;
      origin.point[a] = landing.index.value_or(0);
      origin.sign *= landing.negate ? -1 : 1;
    }
    return origin;
  }

  [[nodiscard]] Index place_of(const Ints& point) const {
    const selvage_box box = owned_by(grid_);
    Ints index(point.size());
    for (int a = 0; a <= axes_; ++a) index[places_[a]] = point[a] + (a < axes_ ? below_[a] - box.lo[a] : 0);
    return array_->place_of(index);
  }

  static double value_of(const Ints& point) {
    return static_cast<double>(flat(Ints(point.size(), 64), point) + 1);
  }

  [[nodiscard]] double first_value(int rank, const Ints& point) const {
    return value_of(point) + (owns(rank, point) ? 0 : 0.125 * (rank + 1));
  }

  int axes_;
  Ints shape_, below_, above_, faces_, places_;
  Sides sides_;
  std::vector<Ints> offsets_;
  selvage_grid grid_ = nullptr;
  selvage_halo halo_ = nullptr;
  std::unique_ptr<selvage_boundaries> boundaries_ = std::make_unique<selvage_boundaries>();
  std::optional<CArray> array_;
  std::vector<double> expected_;
};

TEST(CHalo, RandomFieldsOfTwoHalosGetTheirGhostsAndGiveThemBack) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const RandomThresholds drawn(seed);
    Random random(seed);
    Random own(1000 * seed + rank_in());
    RandomField pair[] = {{random, own}, {random, own}};
    const selvage_field fields[] = {pair[0].field(), pair[1].field()};

    for (RandomField& field : pair) field.fill();
    selvage_pending pending = nullptr;
    EXPECT_SUCCESS(seed % 3 == 0 ? selvage_exchange(fields, 2) : selvage_start(fields, 2, &pending));
    for (int finished = seed % 3 == 1 ? 0 : 1; finished == 0;)
      EXPECT_SUCCESS(selvage_test(&pending, &finished));
    if (seed % 3 == 2) {
      EXPECT_SUCCESS(selvage_finish(&pending));
    }
    EXPECT_EQ(pending, nullptr);
    for (RandomField& field : pair) field.expect_exchanged();

    for (RandomField& field : pair) field.fill();
    const auto combine = static_cast<int>(random.between(SELVAGE_SUM, SELVAGE_MAX));
    EXPECT_SUCCESS(selvage_accumulate(fields, 2, combine));
    for (RandomField& field : pair) field.expect_accumulated(combine);
  }
}

TEST(CHalo, EachTypeHasItsSizeAndItsConstant) {
  selvage_halo halo = star_halo(default_grid({size_of()}), 1, SELVAGE_CONSTANT);
  const auto expect_type = [&]<class T>(selvage_type type, T wall, bool as_cell = false) {
    selvage_boundaries walls = {};
    walls.all = {SELVAGE_CONSTANT, 0, 1, as_cell ? &wall : nullptr, type};
    if (!as_cell && std::is_signed_v<T>) walls.all.value = -1;
    T cells[3] = {T(), wall, T()};
    selvage_field field = field_on(cells, type, halo);
    field.boundaries = &walls;
    EXPECT_SUCCESS(selvage_exchange(&field, 1));
    EXPECT_TRUE(cells[0] == wall && cells[2] == wall) << type;
  };
  expect_type(SELVAGE_BOOL, true);
  expect_type(SELVAGE_INT8, std::int8_t{-1});
  expect_type(SELVAGE_INT16, std::int16_t{-1});
  expect_type(SELVAGE_INT32, std::int32_t{-1});
  expect_type(SELVAGE_INT64, std::int64_t{-1});
  expect_type(SELVAGE_UINT8, std::uint8_t{1});
  expect_type(SELVAGE_UINT16, std::uint16_t{1});
  expect_type(SELVAGE_UINT32, std::uint32_t{1});
  expect_type(SELVAGE_UINT64, UINT64_MAX - 1, true);
  expect_type(SELVAGE_FLOAT32, -1.0F);
  expect_type(SELVAGE_FLOAT64, -1.0);
  expect_type(SELVAGE_COMPLEX64, std::complex<float>(1));
  expect_type(SELVAGE_COMPLEX128, std::complex<double>(2, 3), true);
  expect_type(SELVAGE_BYTES(3), std::array<char, 3>{'a', 'b', 'c'}, true);
}

TEST(CHalo, RepeatingSendsOneMessagePerPeerAndAllocatesNothing) {
  selvage_grid grid = default_grid({4 * size_of()});
  selvage_halo halo = star_halo(grid, 1);
  double u[6] = {};
  float v[6] = {};
  double results[4] = {};
  const selvage_boundaries walls = {};
  selvage_field fields[] = {field_on(u, SELVAGE_FLOAT64, halo), field_on(v, SELVAGE_FLOAT32, halo)};
  fields[1].boundaries = &walls;
  const selvage_field result = field_on(results, SELVAGE_FLOAT64, nullptr, grid);
  const auto step = [&] {
    selvage_pending pending = nullptr;
    return selvage_start(fields, 2, &pending) | selvage_finish(&pending) |
           selvage_rotate(fields, 0, 1, &result);
  };
  for (int i = 0; i < 3; ++i) EXPECT_SUCCESS(step());

  selvage_traffic before = {};
  selvage_traffic after = {};
  EXPECT_SUCCESS(selvage_get_traffic(MPI_COMM_WORLD, &before));
  const std::int64_t allocated = allocations();
  const selvage_status status = step();
  EXPECT_EQ(allocations(), allocated);
  EXPECT_SUCCESS(status);
  EXPECT_SUCCESS(selvage_get_traffic(MPI_COMM_WORLD, &after));
  const bool alone = size_of() == 1;
  EXPECT_EQ(after.exchanges - before.exchanges, alone ? 0 : 2);
  EXPECT_EQ(after.messages - before.messages, alone ? 0 : std::min(size_of() - 1, 2) + 1);
  EXPECT_EQ(after.bytes - before.bytes, alone ? 0 : 2 * (8 + 4) + 8);
}

TEST(CGrid, TellsWhoOwnsWhat) {
  const Index n = size_of();
  const Ints shape = {3, 2 * n + 1};
  selvage_grid_options options = {};
  options.ranks[0] = 1;
  selvage_grid grid = nullptr;
  ASSERT_SUCCESS(selvage_grid_create(MPI_COMM_WORLD, 2, shape.data(), &options, &grid));
  Ints found(2);
  int ranks[2] = {};
  int axes = 0;
  int owner = -1;
  const std::int64_t last[] = {2, 2 * n};
  selvage_box box = {};
  EXPECT_SUCCESS(selvage_grid_axes(grid, &axes) | selvage_grid_shape(grid, found.data()) |
                 selvage_grid_ranks(grid, ranks) | selvage_grid_owner(grid, last, &owner) |
                 selvage_grid_owned(grid, &box));
  EXPECT_EQ(axes, 2);
  EXPECT_EQ(found, shape);
  EXPECT_THAT(ranks, testing::ElementsAre(1, n));
  EXPECT_EQ(owner, n - 1);
  EXPECT_EQ(box.lo[1], rank_in() == 0 ? 0 : 2 * rank_in() + 1);
  EXPECT_EQ(box.hi[1], 2 * rank_in() + 3);
  EXPECT_STREQ(selvage_version(), SELVAGE_VERSION_STRING);
}

}  // namespace
}  // namespace selvage::test
