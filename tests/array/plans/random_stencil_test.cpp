// Random loops of local stencils, whose steps may share exchanges, against the interpreter.
#include "array/plans/trials.hpp"
#include "array/plans/twin_maps.hpp"

namespace selvage::test {
namespace {

/// Records a solver: a few fields on one grid, each step a few stages that replace one of them.
template <class T>
class RandomSolver {
 public:
  explicit RandomSolver(TwinProgram& twins)
      : twins_(twins),
        random_(twins.random),
        axes_(static_cast<int>(random_.between(1, 3))),
        shape_(any_shape()),
        layout_(random_.options(shape_, size_of(twins.comm))),
        grid_(random_.one_in(4) ? twins.any_grid(shape_) : Grid(twins.comm, shape_, layout_)),
        radius_(random_.one_in(3) ? random_.between(2, axes_ == 1 ? 5 : 2) : 1),
        walls_(random_.one_in(3) ? Walls(axes_) : any_walls()),
        walls_vary_(random_.one_in(5)) {}

  void record() {
    std::vector<TwinArray<T>> arrays;
    for (Index count = random_.between(1, 3); count > 0; --count) {
      arrays.push_back(twins_.array<T>(grid_));
      fields_.push_back(twins_.input(arrays.back()));
    }
    const Twin<T> old = fields_.front();
    for (Index stage = 0, stages = random_.between(1, 3); stage < stages; ++stage) {
      const Twin<T> next = random_.one_in(2) ? forced(stencil()) : stencil();
      fields_[stage % std::ssize(fields_)] = next;
    }
    if (fields_.size() > 1 && random_.one_in(3)) fields_.back() = old;
    for (std::size_t f = 0; f < arrays.size(); ++f) twins_.output(arrays[f], fields_[f]);
    if (random_.one_in(4)) twins_.output(twin::reduce(Binary::add, fields_.front(), {}));
    if (random_.one_in(4)) twins_.output(shifts_of(random_.one_in(2) ? old : fields_.front()));
  }

 private:
  /// Now and then so small that a halo is deeper than a shard, or than the axis.
  Ints any_shape() {
    constexpr Index longest[] = {0, 150, 26, 9};
    const bool small = random_.one_in(4);
    Ints shape(axes_);
    for (Index& extent : shape) extent = small ? random_.between(1, 5) : random_.between(4, longest[axes_]);
    return shape;
  }

  Walls any_walls() {
    Walls walls(axes_);
    for (auto& sides : walls) sides = random_.sides(false);
    return walls;
  }

  Walls walls() { return walls_vary_ ? any_walls() : walls_; }
  int any_axis() { return static_cast<int>(random_.between(0, axes_ - 1)); }
  Twin<T> any_field() { return fields_[random_.between(0, std::ssize(fields_) - 1)]; }
  twin::Reach any_reach() { return twin::random_reach(random_, walls(), radius_); }

  /// `total + weight * term`
  Twin<T> plus(const Twin<T>& total, const Twin<T>& term) {
    return twin::binary(Binary::add, total, twin::binary(Binary::multiply, random_cell<T>(random_), term));
  }

  Twin<T> stencil() {
    const Twin<T> x = any_field();
    switch (random_.between(0, 7)) {
      case 0:
      case 1: return shifts_of(x);
      case 2: return twin::map_taps(x, any_reach());
      case 3: return coupled_to(x);
      case 4: return rotations_of(x);
      case 5: return interior_of(x);
      case 6: return neighbors_of(x);
      default: return through_faces(x);
    }
  }

  Twin<T> shifted(const Twin<T>& x) {
    const int axis = any_axis();
    const Index k = random_.between(1, radius_);
    const Index sign = random_.one_in(2) ? 1 : -1;
    return twin::shift(x, axis, sign * k, walls());
  }

  Twin<T> shifts_of(const Twin<T>& x) {
    Twin<T> total = x;
    for (Index count = random_.between(1, 2 * axes_); count > 0; --count) {
      const Twin<T> term = shifted(random_.one_in(4) ? any_field() : x);
      total = plus(total, random_.one_in(5) ? shifted(term) : term);
    }
    return total;
  }

  Twin<T> neighbors_of(const Twin<T>& x) {
    const twin::Reach reach = any_reach();
    Twin<T> total = x;
    for (const Ints& offset : reach.offsets) total = plus(total, twin::neighbor(x, reach, offset));
    return total;
  }

  Twin<T> rotations_of(const Twin<T>& x) {
    const int axis = any_axis();
    Twin<T> total = x;
    for (const Twin<T>& term : twin::multi_rotate(x, axis, random_.between(0, radius_), 1))
      total = plus(total, term);
    return total;
  }

  Twin<T> coupled_to(const Twin<T>& x) {
    const Twin<T> cell = coefficient();
    const Twin<T> y = any_field();
    const twin::Reach reach = any_reach();
    const std::vector<Twin<T>> results = twin::map_coupling(x, reach, cell, y, any_reach());
    if (random_.one_in(2)) fields_.back() = results[1];
    return results[0];
  }

  /// The rim keeps its cells, and the rest gets a stencil that is written with slices.
  Twin<T> interior_of(const Twin<T>& x) {
    std::vector<Window> inside = twin::whole(shape_);
    for (Window& window : inside) {
      const Index rim = std::min(radius_, (window.end - 1) / 2);
      window = {rim, window.end - rim, 1};
    }
    const bool multi = random_.one_in(2);
    Twin<T> total = twin::slice(x, inside);
    for (int axis = 0; axis < axes_; ++axis) {
      const Index rim = inside[axis].start;
      std::vector<Window> windows = inside;
      if (multi) {
        windows[axis] = {0, shape_[axis], 1};
        const std::vector<Twin<T>> terms = twin::multi_slice(x, windows, axis, rim, rim);
        total = plus(plus(total, terms.front()), terms.back());
        continue;
      }
      for (const Index k : {-rim, rim}) {
        windows[axis] = {inside[axis].start + k, inside[axis].end + k, 1};
        total = plus(total, twin::slice(x, windows));
      }
    }
    return twin::update_slice(random_.one_in(4) ? any_field() : x, total, inside);
  }

  /// Adds state on the faces between the cells, of which an axis has one more, as a staggered scheme does.
  Twin<T> through_faces(const Twin<T>& x) {
    const int axis = any_axis();
    const Index n = shape_[axis];
    const auto part = [&](Index start, Index end) {
      std::vector<Window> windows = twin::whole(shape_);
      windows[axis] = {start, end, 1};
      return windows;
    };
    const auto difference = [&](const Twin<T>& y, Index cells) {
      const Twin<T> high = twin::slice(y, part(1, cells));
      return twin::binary(Binary::subtract, high, twin::slice(y, part(0, cells - 1)));
    };
    Ints shape = shape_;
    GridOptions layout = layout_;
    ++shape[axis];
    if (!layout.sizes[axis].empty()) ++layout.sizes[axis].back();
    const TwinArray<T> faces = twins_.array<T>(Grid(twins_.comm, shape, layout));
    const Twin<T> old = twins_.input(faces);
    const Twin<T> inner = twin::slice(old, part(1, n));
    const Twin<T> flux = twin::update_slice(old, plus(inner, difference(x, n)), part(1, n));
    twins_.output(faces, flux);
    return plus(x, difference(flux, n + 1));
  }

  /// A value that no field affects.
  Twin<T> coefficient() {
    switch (random_.between(0, 7)) {
      case 0: return twins_.step<T>();
      case 1: return twins_.parameter<T>();
      case 2: return twins_.constant<T>(grid_);
      case 3: return twin::map_located(grid_, twins_.step<T>());
      case 4: return shifted(twins_.input(twins_.array<T>(grid_)));
      case 5: return twins_.input(twins_.array<T>(twins_.any_grid(shape_)));
      case 6: return twins_.index<T>(grid_, any_axis());
      default: return twins_.input(twins_.array<T>(grid_));
    }
  }

  /// Work on each cell alone.
  Twin<T> forced(const Twin<T>& x) {
    switch (random_.between(0, 4)) {
      case 0: return twin::map_located(grid_, x);
      case 1: return twin::binary(Binary::multiply, x, coefficient());
      case 2: {
        const twin::Mask mask = twin::compare(Comparison::less, x, coefficient());
        return twin::select(mask, x, any_field());
      }
      case 3: return twin::map_blend(T{1}, x, any_field(), twins_.step<int>()).back();
      default: return plus(x, coefficient());
    }
  }

  TwinProgram& twins_;
  Random& random_;
  int axes_;
  Ints shape_;
  GridOptions layout_;
  Grid grid_;
  Index radius_;
  Walls walls_;
  bool walls_vary_;
  std::vector<Twin<T>> fields_;
};

void record_any_solver(TwinProgram& twins) {
  if (twins.random.one_in(3)) {
    RandomSolver<int>(twins).record();
  } else {
    RandomSolver<double>(twins).record();
  }
}

TEST(RandomStencils, GiveTheInterpretersBitsWithAnyStepsPerExchange) {
  const auto options = [](Random& random) {
    return std::vector<CompileOptions>{
        {},
        {.steps_per_exchange = 1},
        {.steps_per_exchange = random.between(2, 3)},
        {.steps_per_exchange = random.one_in(2) ? 5 : 8},
        {.disable = random_rules(random, 12), .steps_per_exchange = random.between(2, 3)}};
  };
  TrialCounts counts = run_trials(80, {record_any_solver, options, 19});
  if (counts.programs >= 32) {
    EXPECT_GE(counts.firing["block_steps"], counts.programs / 3);
  }
}

}  // namespace
}  // namespace selvage::test
