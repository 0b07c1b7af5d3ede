// Exchanges across a tripolar fold and on the cubed sphere, beside periodic ones of the same arrays; and the
// set-up of an irregular grid.
#include <fmt/format.h>

#include <algorithm>
#include <selvage/exchange/halo.hpp>

#include "base/arithmetic.hpp"
#include "schedule/ghosts.hpp"
#include "seam_baselines.hpp"
#include "suites.hpp"

namespace bench {

namespace {

namespace sv = selvage;

/// A domain that two ranks share.
struct SeamCase {
  const char* name;
  SeamProblem problem;
  sv::Shape shape;
  sv::Shape ranks;
  sv::Widths radius;
  sv::Boundaries boundaries;
};

/// The ranks have the western and the eastern half. The south is open.
SeamCase tripolar_case(int columns, int rows, int levels) {
  const int half = columns / 2;
  const auto source = [=](SeamCell cell) {
    int column = (cell.rank * half + cell.column + columns) % columns;
    if (cell.row >= rows) {
      cell.row = 2 * rows - 1 - cell.row;
      column = columns - 1 - column;
      cell.sign = -1;
    }
    return SeamCell{cell.row < 0 ? -1 : column / half, cell.part, 0, cell.row, column % half, cell.sign};
  };
  const sv::Boundary north = sv::Boundary::sides(sv::Boundary::open(), sv::Boundary::fold(1, sv::Pivot::f));
  return {"fold",
          {1, rows, half, levels, false, source},
          {rows, columns},
          {1, 2},
          SeamProblem::ghosts,
          {north, sv::Boundary::periodic()}};
}

/// The ranks have three faces each.
SeamCase cube_case(int n, int levels) {
  const auto source = [=](SeamCell cell) {
    int face = 3 * cell.rank + cell.face;
    const auto is_outside = [&](int i) { return i < 0 || i >= n; };
    if (is_outside(cell.row) && is_outside(cell.column)) return SeamCell{-1, 0, 0, 0, 0};
    const int axis = is_outside(cell.row) ? 0 : 1;
    int& across = axis == 0 ? cell.row : cell.column;
    int& along = axis == 0 ? cell.column : cell.row;
    const int direction = across < 0 ? -1 : 1;
    const bool turns = (axis == face % 2) != (direction > 0);
    across -= direction * n;
    face = (face + (turns ? 2 : 1) * direction + 6) % 6;
    if (turns) {
      along = std::exchange(across, n - 1 - along);
      cell.sign = cell.part == axis ? 1 : -1;
      cell.part = 1 - cell.part;
    }
    return SeamCell{face / 3, cell.part, face % 3, cell.row, cell.column, cell.sign};
  };
  return {"cube",
          {3, n, n, levels, false, source},
          {6, n, n},
          {2, 1, 1},
          {0, SeamProblem::ghosts, SeamProblem::ghosts},
          sv::Boundary::cubed_sphere()};
}

std::function<void()> exchange_of(const sv::Halo& halo, bool levels_first, int levels,
                                  const std::vector<double*>& parts) {
  std::vector<sv::Index> extents = halo.extents();
  extents.insert(levels_first ? extents.begin() : extents.end(), levels);
  sv::Point axes;
  for (int a = 0; a < halo.grid().axes(); ++a) axes.push_back(levels_first ? a + 1 : a);
  const sv::Field u = halo.of(parts.front(), extents).axes(axes);
  if (parts.size() == 1) return [u] { sv::exchange(u); };
  return [wind = sv::vector(u, halo.of(parts.back(), extents).axes(axes))] { sv::exchange(wind); };
}

/// How many ghosts an exchange of one level fills on both ranks.
double ghosts_filled(const sv::Halo& halo) {
  std::vector<double> cells(sv::detail::product(halo.extents()));
  sv::poison(halo.of(cells.data(), halo.extents()));
  const auto before = std::ranges::count(cells, 0.0);
  sv::exchange(halo.of(cells.data(), halo.extents()));
  auto filled = static_cast<double>(std::ranges::count(cells, 0.0) - before);
  MPI_Allreduce(MPI_IN_PLACE, &filled, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return filled;
}

/// Calls `visit(cell, source)` for each of a rank's ghosts that has a source, with the number that it should
/// get.
template <class Visit>
void for_each_ghost(const SeamProblem& problem, int rank, const Visit& visit) {
  problem.for_each_strip(rank, [&](const SeamCell& first, int rows, int columns) {
    for (SeamCell ghost = first; ghost.row < first.row + rows; ++ghost.row) {
      for (ghost.column = first.column; ghost.column < first.column + columns; ++ghost.column) {
        const SeamCell from = problem.source(ghost);
        for (int level = 0; level < problem.levels && from.rank >= 0; ++level) {
          const std::int64_t up = level * (problem.levels_first ? problem.plane() : 1);
          visit(problem.parts[ghost.part][problem.offset(ghost) + up],
                from.sign * static_cast<double>(4 * (problem.offset(from) + up) + 2 * from.part + from.rank));
        }
      }
    }
  });
}

void measure_seams(SeamCase domain, int parts, int rank, const Options& options, Table& table,
                   Results& results) {
  SeamProblem& problem = domain.problem;
  std::vector<std::vector<double>> memory(parts);
  for (int part = 0; part < parts; ++part) {
    memory[part].resize(problem.plane() * problem.levels);
    for (std::size_t i = 0; i < memory[part].size(); ++i)
      memory[part][i] = static_cast<double>(4 * i) + 2 * part + rank;
    problem.parts.push_back(memory[part].data());
  }
  if (parts == 1) {
    problem.source = [of_vector = problem.source](const SeamCell& ghost) {
      const SeamCell from = of_vector(ghost);
      return SeamCell{from.rank, 0, from.face, from.row, from.column};
    };
  }
  const auto checked = [&](const char* name, const std::function<void()>& run) {
    return Form{name, run, [&, run] {
                  for_each_ghost(problem, rank, [](double& ghost, double) { ghost = 0.5; });
                  run();
                  bool right = true;
                  for_each_ghost(problem, rank,
                                 [&](double ghost, double value) { right = right && ghost == value; });
                  return right;
                }};
  };
  const std::string name = fmt::format("{}, {}, levels {}", domain.name, parts == 1 ? "scalar" : "vector",
                                       problem.levels_first ? "first" : "last");
  const sv::Stencil stencil = sv::Stencil::box(domain.radius);
  const sv::Halo as_by_hand(sv::Grid(MPI_COMM_WORLD, domain.shape, {.ranks = domain.ranks}), stencil,
                            domain.boundaries);
  // Where each rank has whole faces, a periodic exchange sends nothing. So that is compared on the default
  // grid.
  const sv::Halo seamed(sv::Grid(MPI_COMM_WORLD, domain.shape), stencil, domain.boundaries);
  const sv::Halo periodic(seamed.grid(), stencil, sv::Boundary::periodic());
  std::vector<double*> others;
  others.reserve(parts);
  for (int part = 0; part < parts; ++part)
    others.push_back(memory.emplace_back(sv::detail::product(seamed.extents()) * problem.levels, 1.0).data());
  const auto on = [&](const sv::Halo& halo, const std::vector<double*>& cells) {
    return exchange_of(halo, problem.levels_first, problem.levels, cells);
  };
  const std::vector<double> seconds = table.measure(name,
                                                    {checked("Selvage", on(as_by_hand, problem.parts)),
                                                     checked("by hand", seams_by_hand(problem, rank)),
                                                     {"default grid", on(seamed, others)},
                                                     {"default grid, periodic", on(periodic, others)}},
                                                    options.effort);
  const double periodic_per_ghost = seconds[3] / ghosts_filled(periodic);
  results.figures.push_back({name + ": time per ghost over periodic",
                             seconds[2] / ghosts_filled(seamed) / periodic_per_ghost, Figure::Bound::at_most,
                             1.2});
  results.figures.push_back(
      {name + ": the same, cut as by hand", seconds[0] / ghosts_filled(as_by_hand) / periodic_per_ghost});
  results.figures.push_back(
      {name + ": speed over by hand", seconds[1] / seconds[0], Figure::Bound::at_least, 1});
}

/// One rank's work to adopt a tripolar ocean of so many boxes, and to schedule a halo on it. The boxes lie
/// like bricks, and a fifth are land.
Form ocean_set_up(int ranks, sv::Index per_row) {
  constexpr sv::Index side = 20;
  std::vector<sv::Box> boxes;
  for (sv::Index place = 0; std::ssize(boxes) < ranks; ++place) {
    const sv::Point lo = {place % per_row * side + place / per_row % 2 * 7, place / per_row * side};
    if (place * 7919 % 1009 >= 202) boxes.push_back({lo, {lo[0] + side, lo[1] + side}});
  }
  const auto run = [=] {
    namespace core = sv::detail;
    const sv::Shape shape = {(per_row + 1) * side, boxes.back().hi[1]};
    const sv::Boundaries walls = {
        sv::Boundary::periodic(),
        sv::Boundary::sides(sv::Boundary::open(), sv::Boundary::fold(0, sv::Pivot::t))};
    const auto topology = core::Topology::of("the seams suite", shape, {{walls}}, core::Turning::scalar);
    return !ghost_schedules(core::Decomposition::adopt(boxes, shape),
                            sv::Stencil::box(2).boxes("the seams suite", 2), *topology, true, ranks - 1)
                .front()
                .sends.empty();
  };
  return {ranks == 1000 ? "1,000 ranks" : "100,000 ranks", run, run};
}

}  // namespace

void seam_suite(const Options& options, Results& results) {
  Table set_up{"One rank's set-up of an irregular grid in a simulated job"};
  const double seconds = set_up.measure(
      "adopt and halo", {ocean_set_up(1000, 40), ocean_set_up(100'000, 400)}, options.effort)[1];
  results.figures.push_back(
      {"irregular grid: seconds of set-up at 100,000 ranks", seconds, Figure::Bound::at_most, 1});
  results.tables.push_back(set_up);

  const sv::Grid world(MPI_COMM_WORLD, {1});
  if (world.ranks()[0] != 2) return;  // the forms by hand are for two ranks
  Table table{"Halo exchange across seams"};
  for (SeamCase domain : {options.quick ? tripolar_case(24, 9, 5) : tripolar_case(1440, 1080, 50),
                          options.quick ? cube_case(7, 4) : cube_case(192, 64)}) {
    for (const bool levels_first : {false, true}) {
      domain.problem.levels_first = levels_first;
      for (const int parts : {1, 2}) measure_seams(domain, parts, world.rank(), options, table, results);
    }
  }
  results.tables.push_back(table);
}

}  // namespace bench
