#include "bindings/c/c_arrays.hpp"
#include "comm/context/context.hpp"
#include "kernels/device/memory.hpp"

namespace selvage::test {
namespace {

/// One rank's part of a whole array, with or without ghosts. `grid_axes` are the array's axes that are cut.
class Part {
 public:
  Part(Random& random, Random& own, const Ints& shape, const Ints& grid_axes, selvage_grid grid)
      : grid_(grid), first_(shape.size(), 0), extents_(shape), ghosts_(shape.size(), 0) {
    const Index radius = random.between(0, 1);
    const selvage_box box = owned_by(grid);
    Ints padded = shape;
    for (std::size_t a = 0; a < grid_axes.size(); ++a) {
      const Index v = grid_axes[a];
      first_[v] = box.lo[a];
      extents_[v] = box.hi[a] - box.lo[a];
      ghosts_[v] = radius;
      padded[v] = extents_[v] + 2 * radius;
    }
    selvage_field& field = array_.emplace(own, padded).field;
    field.halo = radius > 0 ? star_halo(grid, radius) : nullptr;
    field.grid = radius > 0 ? nullptr : grid;
    std::ranges::copy(grid_axes, field.grid_axes);
  }

  [[nodiscard]] selvage_grid grid() const { return grid_; }
  [[nodiscard]] const selvage_field& field() const { return array_->field; }
  void fill(const Dense<double>& whole) { std::ranges::copy(holding(whole), array_->memory.begin()); }

  /// Its ghosts and its gaps are untouched too.
  void expect(const Dense<double>& whole) const { EXPECT_EQ(array_->memory, holding(whole)); }

 private:
  [[nodiscard]] std::vector<double> holding(const Dense<double>& whole) const {
    std::vector<double> memory(array_->memory.size(), CArray::untouched);
    for (Ints index : indices_of(extents_)) {
      Ints global = index;
      for (std::size_t v = 0; v < index.size(); ++v) {
        global[v] += first_[v];
        index[v] += ghosts_[v];
      }
      memory[array_->place_of(index)] = whole.at(global);
    }
    return memory;
  }

  selvage_grid grid_;
  Ints first_, extents_, ghosts_;
  std::optional<CArray> array_;
};

struct MovementTrial {
  explicit MovementTrial(int seed) : random(seed), own(1000 * seed + rank_in()) {
    const auto axes = static_cast<int>(random.between(1, 4));
    const Ints shape = random_shape(random, axes);
    whole = Dense<double>::make(shape, [&](const Ints& index) { return 1.0 + flat(shape, index); });
    grid_axes = random.permutation(axes);
    grid_axes.resize(random.between(1, axes));
    axis = static_cast<int>(random.between(0, axes - 1));
    source.emplace(part(shape));
    source->fill(whole);
  }

  template <class Item>
  [[nodiscard]] std::vector<Item> on_grid(const std::vector<Item>& items) const {
    std::vector<Item> chosen;
    for (const Index v : grid_axes) chosen.push_back(items[v]);
    return chosen;
  }

  Part part(const Ints& shape, selvage_grid grid = nullptr) {
    if (grid == nullptr)
      grid = cell_count(shape) > 0 ? random_grid(random, on_grid(shape)) : default_grid(on_grid(shape));
    return {random, own, shape, grid_axes, grid};
  }

  /// Runs `call` twice, the second time on what the first has prepared. It must be one exchange.
  template <class Call>
  void expect(const std::vector<Dense<double>>& results, selvage_grid grid, const Call& call) {
    std::vector<Part> parts;
    std::vector<selvage_field> fields;
    fields.reserve(results.size());
    for (const Dense<double>& result : results)
      fields.push_back(parts.emplace_back(part(result.shape, random.one_in(4) ? nullptr : grid)).field());
    for (int run = 0; run < 2; ++run) {
      for (Part& part : parts) part.fill({results[0].shape, std::vector<double>(results[0].cells.size())});
      const Traffic before = traffic(MPI_COMM_WORLD);
      EXPECT_SUCCESS(call(&source->field(), fields.data(), static_cast<int>(fields.size())));
      const Traffic sent = traffic(MPI_COMM_WORLD) - before;
      EXPECT_LE(sent.exchanges, 1);
      EXPECT_LT(sent.messages, size_of());
      for (std::size_t i = 0; i < parts.size(); ++i) parts[i].expect(results[i]);
      source->expect(whole);
    }
  }

  Random random;
  Random own;
  Dense<double> whole;
  Ints grid_axes;
  int axis;
  std::optional<Part> source;
};

TEST(CMovement, RandomRotationsAndShiftsMatchTheOracle) {
  for (int seed = 0; seed < 25; ++seed) {
    SCOPED_TRACE(seed);
    const RandomThresholds drawn(seed);
    MovementTrial trial(seed);
    const int axis = trial.axis;
    const auto left = static_cast<int>(trial.random.between(0, 3));
    const auto right = static_cast<int>(trial.random.between(0, 3));
    std::vector<Dense<double>> rolls;
    for (int k = left; k >= -right; --k) rolls.push_back(rolled(trial.whole, axis, k));
    trial.expect(rolls, trial.source->grid(), [&](auto* x, auto* results, int count) {
      return selvage_multi_rotate(x, axis, left, right, results, count);
    });

    const Index far = seed % 5 == 0 ? INT64_MIN + seed : trial.random.between(-50, 50);
    trial.expect({rolled(trial.whole, axis, far)}, trial.source->grid(),
                 [&](auto* x, auto* result, int) { return selvage_rotate(x, axis - x->axes, far, result); });

    const Side side = trial.random.sides(false).first;
    const selvage_boundary boundary = c_boundary(side);
    const Index amount = trial.random.between(-9, 9);
    trial.expect(
        {shifted(trial.whole, axis, amount, side, side)}, trial.source->grid(),
        [&](auto* x, auto* result, int) { return selvage_shift(x, axis, amount, &boundary, result); });
  }
}

TEST(CMovement, RandomSlicesMatchTheOracle) {
  for (int seed = 100; seed < 125; ++seed) {
    SCOPED_TRACE(seed);
    const RandomThresholds drawn(seed);
    MovementTrial trial(seed);
    const int axis = trial.axis = static_cast<int>(trial.grid_axes[0]);
    const std::vector<Window> windows = trial.random.windows(trial.whole.shape);
    std::vector<selvage_range> ranges;
    for (std::size_t a = 0; a < windows.size(); ++a) {
      const auto [start, end, step] = windows[a];
      ranges.push_back({start, end == trial.whole.shape[a] ? SELVAGE_END : end, step == 1 ? 0 : step});
    }
    trial.expect({sliced(trial.whole, windows)}, nullptr,
                 [&](auto* x, auto* result, int) { return selvage_slice(x, ranges.data(), result); });
    trial.expect({trial.whole}, nullptr,
                 [&](auto* x, auto* result, int) { return selvage_slice(x, nullptr, result); });

    const auto reach = static_cast<int>(std::min<Index>(windows[axis].end - windows[axis].start, 3));
    const auto left = static_cast<int>(trial.random.between(0, reach));
    std::vector<Dense<double>> slices;
    for (int i = 0; i <= reach; ++i) {
      std::vector<Window> moved = windows;
      moved[axis].start += i;
      moved[axis].end += i - reach;
      slices.push_back(sliced(trial.whole, moved));
    }
    selvage_grid home = nullptr;
    EXPECT_SUCCESS(selvage_grid_create_slice(trial.source->grid(), trial.on_grid(ranges).data(), 0, left,
                                             reach - left, &home));
    trial.expect(slices, home, [&](auto* x, auto* results, int count) {
      return selvage_multi_slice(x, ranges.data(), axis, left, reach - left, results, count);
    });
  }
}

// With no GPU, the kernels and the staging of a device run on host memory.
TEST(CMovement, RotatesByTheWayOfADevice) {
  if (detail::default_space() == detail::Space::device) GTEST_SKIP() << "the cells are on a real device";
  on_ranks(size_of(), [](MPI_Comm comm) {
    detail::Settings settings;
    settings.stage_all = true;
    static_cast<void>(detail::Context::of("test", comm, settings));
    selvage_grid grid = default_grid({2 * size_of()}, comm);
    int cells[3][2] = {{2 * rank_in(), 2 * rank_in() + 1}};
    std::vector<selvage_field> fields;
    for (auto& row : cells) fields.push_back(field_on(row, SELVAGE_INT32, nullptr, grid));
    EXPECT_SUCCESS(selvage_multi_rotate(fields.data(), 0, 1, 0, &fields[1], 2));
    EXPECT_THAT(cells[1], testing::ElementsAre(2 * rank_in() + 1, (2 * rank_in() + 2) % (2 * size_of())));
    EXPECT_THAT(cells[2], testing::ElementsAreArray(cells[0]));
    fields[0].on_device = 1;
    EXPECT_THAT(outcome(selvage_rotate(fields.data(), 0, 1, &fields[1])), testing::HasSubstr("has no GPU"));
  });
}

TEST(CMovement, MultiRotateSendsEachCellOnceAndASliceStaysAtHome) {
  selvage_grid grid = default_grid({8 * size_of()});
  double cells[5][8] = {};
  std::vector<selvage_field> fields;
  for (auto& row : cells) fields.push_back(field_on(row, SELVAGE_FLOAT64, nullptr, grid));
  const Traffic sent = total_traffic(
      MPI_COMM_WORLD, [&] { EXPECT_SUCCESS(selvage_multi_rotate(fields.data(), 0, 2, 1, &fields[1], 4)); });
  EXPECT_EQ(sent.bytes, size_of() == 1 ? 0 : size_of() * (2 + 1) * 8);

  const selvage_range odd = {1, SELVAGE_END, 2};
  EXPECT_SUCCESS(selvage_grid_create_slice(grid, &odd, 0, 0, 0, &fields[1].grid));
  EXPECT_EQ(
      total_traffic(MPI_COMM_WORLD, [&] { EXPECT_SUCCESS(selvage_slice(fields.data(), &odd, &fields[1])); }),
      Traffic());
}

}  // namespace
}  // namespace selvage::test
