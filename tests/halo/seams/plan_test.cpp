// shift, pad and neighbors across seams, at once and in plans.
#include <selvage/array/arithmetic.hpp>
#include <selvage/array/map.hpp>
#include <selvage/array/operations.hpp>

#include "halo/seams/worlds.hpp"
#include "support/errors.hpp"
#include "support/grids.hpp"

namespace selvage::test {
namespace {

using Whole = Dense<double>;

/// The array of that shape whose cell p is cell `p + start` of x.
Whole continued(const World& world, const Whole& x, const Ints& start, const Ints& shape) {
  return Whole::make(shape, [&](Ints index) {
    for (std::size_t a = 0; a < index.size(); ++a) index[a] += start[a];
    const Place place = world.place(0, index);
    return place.name.empty() ? place.constant.value_or(0) : place.source_sign * x.at(place.source);
  });
}

struct WeighTwo {
  Point first;
  Point second;

  template <class Window>
  KOKKOS_FUNCTION double operator()(const Window& w, const Point& at) const {
    const auto read = [&](const Point& p) { return p.axes() == 2 ? w(p[0], p[1]) : w(p[0], p[1], p[2]); };
    return read(first) - 2 * read(second) + static_cast<double>(at[1]);
  }
};

Point random_offset(Random& random, const World& world) {
  Point offset;
  for (std::size_t a = 0; a < world.shape.size(); ++a)
    offset.push_back(a == 0 && world.has_blocks ? 0 : random.between(-2, 2));
  return offset;
}

Whole random_cells(Random& random, const World& world) {
  return Whole::make(world.shape, [&](const Ints&) { return static_cast<double>(random.between(1, 999)); });
}

TEST(SeamPlans, ShiftAndPadContinueTheArray) {
  on_every_path(16, [](MPI_Comm comm, Random& random) {
    const World world = random_world(random, true);
    const Whole whole = random_cells(random, world);
    const Array<double> x = scatter(random_grid(random, comm, world.shape), whole.cells);
    const Index axis = random.between(world.has_blocks ? 1 : 0, x.axes() - 1);
    Ints start(x.axes(), 0);
    start[axis] = random.between(-7, 7);
    EXPECT_EQ(gather(shift(x, axis, start[axis], world.boundaries)),
              continued(world, whole, start, world.shape).cells);

    std::vector<Width> widths;
    Ints shape = world.shape;
    for (int a = 0; a < x.axes(); ++a) {
      const Index most = a == 0 && world.has_blocks ? 0 : 3;
      const Width& width = widths.emplace_back(random.between(0, most), random.between(0, most));
      start[a] = -width.below;
      shape[a] += width.below + width.above;
    }
    EXPECT_EQ(gather(pad(x, widths, world.boundaries)), continued(world, whole, start, shape).cells);
  });
}

TEST(SeamPlans, StepsReadTheirNeighborsAcrossSeams) {
  on_every_path(16, [](MPI_Comm comm, Random& random) {
    World world;
    while (world.shape.empty() || world.shape.size() > 3) world = random_world(random, true);
    Whole whole = random_cells(random, world);
    const Whole fixed = random_cells(random, world);
    const Grid grid = random_grid(random, comm, world.shape);
    const Array<double> x = scatter(grid, whole.cells);
    const WeighTwo weigh{random_offset(random, world), random_offset(random, world)};
    const Stencil stencil = Stencil::offsets({weigh.first, weigh.second});
    const Index form = random.between(0, 2);
    Ints step(grid.axes(), 0);
    step[1] = weigh.first[1];

    Program program;
    const auto weighed = [&](const Value<double>& value) {
      const auto w = neighbors(value, stencil, world.boundaries);
      if (form == 0) return map(weigh, w, position(grid));
      const auto read = [&](const Point& p) { return p.axes() == 2 ? w(p[0], p[1]) : w(p[0], p[1], p[2]); };
      return read(weigh.first) - 2.0 * read(weigh.second) + cast<double>(program.index(grid, 1));
    };
    const Value<double> old = program.input(x);
    program.output(x, form == 2 ? shift(old, 1, step[1], world.boundaries)
                                : weighed(old + 1.0) + weighed(program.input(scatter(grid, fixed.cells))));
    const Plan plan = program.compile({.optimize = !random.one_in(4), .kernels = Kernels::interpreted});
    plan.run(3);

    const auto add_weighed = [&](const Whole& cells, Whole& sum) {
      const Whole first = continued(world, cells, weigh.first, world.shape);
      const Whole second = continued(world, cells, weigh.second, world.shape);
      sum = Whole::make(world.shape, [&](const Ints& at) {
        return sum.at(at) + first.at(at) - 2 * second.at(at) + static_cast<double>(at[1]);
      });
    };
    for (int count = 0; count < 3; ++count) {
      Whole next = continued(world, whole, step, world.shape);
      if (form != 2) {
        std::ranges::fill(next.cells, 0);
        for (double& cell : whole.cells) cell += 1;
        add_weighed(whole, next);
        add_weighed(fixed, next);
      }
      whole = next;
    }
    EXPECT_EQ(gather(x), whole.cells) << plan.explain();
  });
}

TEST(SeamPlans, AShiftTakesOneBoundaryForItsOwnAxis) {
  const Array<int> x = scatter(Grid(MPI_COMM_WORLD, {4, 1}), std::vector{1, 2, 3, 4});
  const auto north = [](int south) {
    return Boundary::sides(Boundary::constant(south), Boundary::fold(0, Pivot::f));
  };
  EXPECT_EQ(gather(shift(x, 1, 1, north(7))), (std::vector{4, 3, 2, 1}));
  EXPECT_EQ(gather(shift(x, 1, 2, north(7))), (std::vector{7, 7, 7, 7}));
  EXPECT_EQ(gather(shift(x, 1, 2, north(8))), (std::vector{8, 8, 8, 8}));
  EXPECT_EQ(gather(shift(x, 0, 8'000'000'000'001, Boundary::periodic().negated())),
            (std::vector{2, 3, 4, -1}));
  EXPECT_ERROR("shift: it reaches 17 cells along axis 1", shift(x, 1, 17, north(7)));
  EXPECT_ERROR("it must be periodic", shift(x, 1, 1, {Boundary::edge(), north(7)}));
  EXPECT_ERROR("pad: the grid is 4x1, but a cubed sphere's", pad(x, 1, Boundary::cubed_sphere()));
  EXPECT_ERROR("open() is for a Halo alone",
               pad(x, 1, {Boundary::periodic(), Boundary::sides(Boundary::open(), north(7))}));
}

}  // namespace
}  // namespace selvage::test
