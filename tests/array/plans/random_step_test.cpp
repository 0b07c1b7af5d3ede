// Random time steps with what real ones have beside their stencils, against the interpreter.
#include "array/plans/trials.hpp"
#include "array/plans/twin_maps.hpp"
#include "array/plans/twin_steps.hpp"
#include "base/thresholds.hpp"

namespace selvage::test {
namespace {

constexpr Index longest_run = 13;
constexpr Index series_rows = longest_run + 7;

template <class T>
class RandomStep {
 public:
  explicit RandomStep(TwinProgram& twins)
      : twins_(twins),
        random_(twins.random),
        axes_(static_cast<int>(random_.one_in(2) ? 2 : random_.between(1, 3))),
        shape_(any_shape()),
        grid_(random_.one_in(5) ? twins.any_grid(shape_) : Grid(twins.comm, shape_)),
        walls_(axes_) {
    for (auto& sides : walls_) sides = random_.one_in(3) ? sides : random_.sides(false);
  }

  /// A stencil, with walls, layers and sources around it, and things that watch it.
  void record_walled() {
    const TwinArray<T> state = twins_.array<T>(grid_);
    const Twin<T> old = twins_.input(state);
    Twin<T> x = stencil(random_.one_in(4) ? touched(old) : old);
    for (Index count = random_.between(0, 4); count > 0; --count) {
      x = touched(x);
      if (random_.one_in(6)) watch(x);
    }
    if (random_.one_in(4)) x = stencil(x);
    if (random_.one_in(3)) {
      const TwinArray<T> previous = twins_.array<T>(grid_);
      x = plus(x, twins_.input(previous));
      twins_.output(previous, old);
    }
    if (random_.one_in(10)) x = plus(x, twin::reduce(Binary::maximum, x, {}));
    twins_.output(state, x);
    for (Index count = random_.between(0, 3); count > 0; --count) watch(random_.one_in(4) ? old : x);
  }

  /// Cells a few apart are updated in turns, or go to a coarser grid and back.
  void record_strided() {
    const TwinArray<T> state = twins_.array<T>(grid_);
    const Twin<T> source = input(shape_);
    Twin<T> x = twins_.input(state);
    Ints steps(axes_);
    for (Index& step : steps) step = random_.one_in(3) ? random_.between(1, 3) : 2;
    for (Index count = random_.between(1, 4); count > 0; --count) {
      std::vector<Window> windows = twin::whole(shape_);
      for (int a = 0; a < axes_; ++a)
        windows[a] = {std::min(random_.between(0, steps[a]), shape_[a] - 1),
                      shape_[a] - (shape_[a] > 4 ? random_.between(0, 1) : 0), steps[a]};
      Twin<T> part = twin::slice(plus(stencil(x), source), windows);
      if (random_.one_in(4)) part = stencil(part);
      x = twin::update_slice(x, plus(twin::slice(x, windows), part), windows);
      if (random_.one_in(5)) x = touched(x);
    }
    twins_.output(state, random_.one_in(5) ? stencil(x) : x);
    if (random_.one_in(2)) watch(random_.one_in(2) ? x : stencil(x));
  }

  /// One array with a short axis, whose lanes move apart, are summed, and get the sum back.
  void record_lanes() {
    const int axis = static_cast<int>(random_.one_in(3) ? random_.between(0, axes_) : axes_);
    const Index lanes = random_.between(1, 5);
    const Ints shape = with_axis(shape_, axis, lanes);
    const Ints ranks = with_axis(Ints(axes_, 0), axis, 1);
    const TwinArray<T> state = twins_.array<T>(Grid(twins_.comm, shape, {.ranks = ranks}));
    const auto lane = [&](Index q) { return with_window(shape, axis, {q, q + 1, 1}); };
    Twin<T> x = twins_.input(state);
    std::vector<Twin<T>> moved;
    moved.reserve(lanes);
    for (Index q = 0; q < lanes; ++q)
      moved.push_back(stencil(twin::squeeze(twin::slice(x, lane(lanes - 1 - q)), axis)));
    if (random_.one_in(2)) x = twin::stack(moved, axis);
    for (Index q = 0; q < lanes; ++q)
      x = random_.one_in(2) ? x : twin::update_slice(x, twin::expand_dims(moved[q], axis), lane(q));
    if (random_.one_in(3))
      x = plus(x, twin::shift(x, axis, random_.between(-2, 2), Walls(axes_ + 1, random_.sides(false))));
    Ints table(axes_ - axis + 1, 1);
    table.front() = lanes;
    const Twin<T> weights = random_.one_in(2) ? twins_.constant<T>(twins_.any_grid(table)) : input(table);
    const Twin<T> total = twin::reduce(random_.one_in(4) ? Binary::minimum : Binary::add,
                                       twin::spread(Binary::multiply, x, weights, shape), axis);
    x = twin::spread(Binary::subtract, x, twin::expand_dims(total, axis), shape);
    if (random_.one_in(4)) x = with_sources(x);
    twins_.output(state, x);
    if (random_.one_in(3)) twins_.output(total);
    if (random_.one_in(2)) watch(x);
  }

 private:
  Ints any_shape() {
    constexpr Index longest[] = {0, 120, 36, 14};
    const bool small = random_.one_in(6);
    Ints shape(axes_);
    for (Index& extent : shape) extent = small ? random_.between(1, 5) : random_.between(6, longest[axes_]);
    return shape;
  }

  static std::vector<Window> with_window(const Ints& shape, int axis, Window window) {
    std::vector<Window> windows = twin::whole(shape);
    windows[axis] = window;
    return windows;
  }

  int axis_of(const Twin<T>& x) { return static_cast<int>(random_.between(0, x.axes() - 1)); }
  Twin<T> input(const Ints& shape) {
    return twins_.input(twins_.array<T>(shape == shape_ ? grid_ : twins_.any_grid(shape)));
  }

  /// `total + weight * term`
  Twin<T> plus(const Twin<T>& total, const Twin<T>& term) {
    return twin::binary(Binary::add, total, twin::binary(Binary::multiply, random_cell<T>(random_), term));
  }

  /// A scalar that differs from step to step, or does not.
  Twin<T> scalar() {
    if (random_.one_in(3)) return twins_.parameter<T>();
    if (random_.one_in(2)) return twin::binary(Binary::multiply, twins_.step<T>(), random_cell<T>(random_));
    const TwinArray<T> time = twins_.array<T>(twins_.any_grid({}));
    const Twin<T> now = twins_.input(time);
    twins_.output(time, plus(now, twins_.parameter<T>()));
    if (random_.one_in(3)) twins_.record(series_rows, now);
    return now;
  }

  Twin<T> stencil(const Twin<T>& x) {
    if (random_.one_in(6)) return twin::map_taps(x, twin::random_reach(random_, walls_, 1));
    const std::optional<Twin<T>> padded =
        random_.one_in(4) ? std::optional(twin::pad(x, std::vector<Width>(axes_, 1), walls_)) : std::nullopt;
    Twin<T> total = x;
    for (Index count = random_.between(1, 3); count > 0; --count) {
      const int axis = axis_of(x);
      const Index k = random_.one_in(2) ? 1 : -1;
      std::vector<Window> windows = twin::whole(x.shape());
      for (int a = 0; a < axes_; ++a)
        windows[a] = {1 + (a == axis ? k : 0), 1 + (a == axis ? k : 0) + windows[a].end, 1};
      total = plus(total, padded ? twin::slice(*padded, windows) : twin::shift(x, axis, k, walls_));
    }
    return total;
  }

  /// A few planes, most often at an end.
  std::vector<Window> any_slab(int axis) {
    const Index depth = std::min(random_.between(1, 3), shape_[axis]);
    const Index room = shape_[axis] - depth;
    const Index start = random_.one_in(5) ? random_.between(0, room) : random_.between(0, 1) * room;
    std::vector<Window> windows = with_window(shape_, axis, {start, start + depth, 1});
    for (Window& window : windows)
      window = window.end - window.start > 4 && random_.one_in(4) ? Window{1, window.end - 1, 1} : window;
    return windows;
  }

  Twin<T> touched(const Twin<T>& x) {
    switch (random_.between(0, 6)) {
      case 0:
      case 1: return with_wall(x);
      case 2: return with_layer(x);
      case 3: return with_sources(x);
      case 4: return with_single_cells(x);
      case 5: return with_profile(x);
      default: return through_faces(x);
    }
  }

  Twin<T> with_wall(const Twin<T>& x) {
    const int axis = axis_of(x);
    const std::vector<Window> wall = any_slab(axis);
    if (random_.one_in(4)) return twin::assign(x, scalar(), wall);
    if (random_.one_in(4))
      return twin::assign(x, twin::binary(Binary::multiply, input({shape_of(wall).back()}), scalar()), wall);
    const auto beside = [&] {
      std::vector<Window> windows = wall;
      const Index reach = random_.one_in(8) ? shape_[axis] : 2;
      const Index k = random_.between(std::max(-reach, -wall[axis].start),
                                      std::min(reach, shape_[axis] - wall[axis].end));
      windows[axis] = {wall[axis].start + k, wall[axis].end + k, 1};
      return twin::slice(x, windows);
    };
    const Twin<T> first = beside();
    if (axis == 0 && first.shape()[0] == 1 && random_.one_in(2))
      return twin::assign(x, plus(twin::squeeze(first, 0), twin::squeeze(beside(), 0)), wall);
    return twin::assign(x, random_.one_in(2) ? first : plus(first, beside()), wall);
  }

  /// State on a slab, as in an absorbing layer.
  Twin<T> with_layer(const Twin<T>& x) {
    const std::vector<Window> windows = any_slab(axis_of(x));
    const Twin<T> slab = twin::slice(x, windows);
    const TwinArray<T> memory =
        twins_.array<T>(random_.one_in(3) ? twins_.any_grid(slab.shape()) : slab.value.grid());
    const Twin<T> old = twins_.input(memory);
    const Twin<T> next =
        random_.one_in(4) ? slab : plus(old, random_.one_in(2) ? slab : twin::slice(stencil(x), windows));
    twins_.output(memory, next);
    return twin::update_slice(x, plus(slab, random_.one_in(3) ? old : next), windows);
  }

  Twin<T> with_sources(const Twin<T>& x) {
    const Index count = random_.between(1, 12);
    const twin::Points points = twin::random_points(random_, x.shape(), count);
    switch (random_.between(0, 3)) {
      case 0: return twin::add_at(x, points, scalar());
      case 1: return twin::add_at(x, points, input({count}));
      case 2: return twin::add_at(x, points, twin::binary(Binary::multiply, input({count}), scalar()));
      default: return twin::add_at(x, points, twin::slice_at(input({9, count}), 0, twins_.step<int>()));
    }
  }

  Twin<T> with_single_cells(Twin<T> x) {
    const Twin<T> list = input({4});
    const Index kind = random_.between(0, 2);
    for (const Ints& point : twin::random_points(random_, shape_, random_.between(1, 5))) {
      std::vector<Window> cell;
      for (const Index i : point) cell.push_back({i, i + 1, 1});
      const Index p = random_.between(0, 3);
      const Twin<T> amount = random_.one_in(2) ? scalar() : twin::slice(list, {{p, p + 1, 1}});
      const Binary op = kind == 1 ? Binary::add : Binary::subtract;
      x = twin::assign(x, kind == 0 ? amount : twin::spread(op, twin::slice(x, cell), amount, shape_of(cell)),
                       cell);
    }
    return x;
  }

  Twin<T> with_profile(const Twin<T>& x) {
    const auto profile = [&] {
      Ints shape(shape_.begin() + axis_of(x), shape_.end());
      for (Index& extent : shape) extent = random_.one_in(2) ? 1 : extent;
      return random_.one_in(3) ? twin::binary(Binary::multiply, input(shape), scalar()) : input(shape);
    };
    if (random_.one_in(2)) return twin::spread(Binary::multiply, x, profile(), shape_);
    const Twin<T> stretched =
        random_.one_in(2) ? twin::broadcast(profile(), grid_) : twins_.index<T>(grid_, axis_of(x));
    const Twin<T> both = twin::spread(Binary::subtract, stretched, profile(), shape_);
    return plus(x, random_.one_in(3) ? stencil(both) : both);
  }

  /// Fluxes on the faces between the cells, and on the two walls.
  Twin<T> through_faces(const Twin<T>& x) {
    const int axis = axis_of(x);
    const Index n = shape_[axis];
    const auto part = [&](const Twin<T>& y, Index start, Index end) {
      return twin::slice(y, with_window(y.shape(), axis, {start, end, 1}));
    };
    const Twin<T> inner = twin::binary(Binary::subtract, part(x, 1, n), part(x, 0, n - 1));
    const Twin<T> flux =
        twin::concatenate<T>({part(x, 0, 1), inner, twins_.full<T>(part(x, n - 1, n).value.grid())}, axis);
    return plus(x, twin::binary(Binary::subtract, part(flux, 1, n + 1), part(flux, 0, n)));
  }

  /// Diagnostics and receivers.
  void watch(const Twin<T>& x) {
    const Index kind = random_.between(0, 4);
    const Binary op = random_.one_in(2) ? Binary::add : Binary::maximum;
    const int axis = axis_of(x);
    const Index plane = random_.between(0, x.shape()[axis] - 1);
    const Twin<T> seen =
        kind <= 1           ? twin::reduce(op, kind == 0 ? x : twin::binary(Binary::multiply, x, x), {})
        : kind == 2         ? twin::take(x, twin::random_points(random_, x.shape(), random_.between(1, 9)))
        : kind == 3         ? twin::slice(x, with_window(x.shape(), axis, {plane, plane + 1, 1}))
        : random_.one_in(2) ? twin::reduce(op, x, axis)
                            : x;
    if (random_.one_in(2)) return twins_.record(series_rows, seen);
    if (random_.one_in(3)) return twins_.output(seen);
    const Ints shape = with_axis(seen.shape(), 0, 3);
    const TwinArray<T> history = twins_.array<T>(twins_.any_grid(shape));
    twins_.output(history, twin::assign(twin::rotate(twins_.input(history), 0, 1), seen,
                                        with_window(shape, 0, {2, 3, 1})));
  }

  TwinProgram& twins_;
  Random& random_;
  int axes_;
  Ints shape_;
  Grid grid_;
  Walls walls_;
};

/// Expects each of those rules to fire in a good share of the programs.
template <class Record>
void try_steps(Index seeds, const Record& record, const std::vector<std::string>& rules) {
  const auto record_any = [&](TwinProgram& twins) {
    twins.random.one_in(4) ? record(RandomStep<int>(twins)) : record(RandomStep<double>(twins));
  };
  const auto options = [](Random& random) {
    return std::vector<CompileOptions>{
        {},
        {.steps_per_exchange = 1},
        {.steps_per_exchange = random.between(2, 5)},
        {.disable = random_rules(random, 12), .steps_per_exchange = random.between(1, 3)}};
  };
  TrialCounts counts = run_trials(seeds, {record_any, options, longest_run});
  for (const std::string& rule : rules) EXPECT_GE(counts.firing[rule], counts.programs / 12) << rule;
}

TEST(RandomSteps, WithWallsSourcesAndReceiversGiveTheInterpretersBits) {
  try_steps(64, [](auto step) { step.record_walled(); }, {"block_steps", "fuse_reductions"});
}

TEST(RandomSteps, WithStridesGiveTheInterpretersBits) {
  try_steps(24, [](auto step) { step.record_strided(); }, {"split_strides"});
}

TEST(RandomSteps, WithAShortAxisGiveTheInterpretersBits) {
  const auto record = [](auto step) {
    detail::thresholds.least_lane_cells = 1;
    detail::thresholds.most_lanes = 5;
    step.record_lanes();
  };
  try_steps(24, record, {"unroll_axes"});
}

}  // namespace
}  // namespace selvage::test
