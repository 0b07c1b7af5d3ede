// The MG kernel of the NAS Parallel Benchmarks: V-cycles for a periodic Poisson problem. A step is one cycle.
#include <bit>
#include <cmath>
#include <cstdint>
#include <selvage/selvage.hpp>

#include "driver/app.hpp"

namespace {

namespace sv = selvage;
namespace driver = sv::driver;
using Value = sv::Value<double>;

/// A 27-point stencil, by its weight on each kind of neighbour.
struct Weights {
  double center, face, edge, corner;
};

constexpr Weights poisson = {-8. / 3, 0, 1. / 6, 1. / 12};
constexpr Weights restriction = {1. / 2, 1. / 4, 1. / 8, 1. / 16};
constexpr Weights interpolation = {1, 1. / 2, 1. / 4, 1. / 8};

Value applied(const Weights& weights, const Value& x) {
  const auto w = sv::neighbors(x, sv::Stencil::box(1), sv::Boundary::periodic());
  const auto cross = [&](int i) { return w(i, -1, 0) + w(i, 1, 0) + w(i, 0, -1) + w(i, 0, 1); };
  const auto diagonals = [&](int i) { return w(i, -1, -1) + w(i, -1, 1) + w(i, 1, -1) + w(i, 1, 1); };
  return weights.center * x + weights.face * (cross(0) + w(-1, 0, 0) + w(1, 0, 0)) +
         weights.edge * (diagonals(0) + cross(-1) + cross(1)) +
         weights.corner * (diagonals(-1) + diagonals(1));
}

/// The points of a grid that the next coarser one shares.
sv::Ranges odd_points(sv::Index n) { return {{1, n, 2}, {1, n, 2}, {1, n, 2}}; }

/// The correction on the grid of the residual `r` that all coarser grids give.
Value coarse_correction(sv::Program& program, const Value& r, const Weights& smoother) {
  const sv::Index n = r.shape()[0];
  const Value coarse_r = sv::slice(applied(restriction, r), odd_points(n));
  Value e = applied(smoother, coarse_r);
  if (n > 4) {
    e = coarse_correction(program, coarse_r, smoother);
    e = e + applied(smoother, coarse_r - applied(poisson, e));
  }
  return applied(interpolation, sv::update_slice(program.full(r.grid(), 0.0), e, odd_points(n)));
}

sv::Plan cycling(const sv::Array<double>& solution, const sv::Array<double>& residual,
                 const sv::Array<double>& charges, const Weights& smoother,
                 const sv::CompileOptions& options) {
  sv::Program program;
  const Value v = program.input(charges);
  Value u = program.input(solution) + coarse_correction(program, program.input(residual), smoother);
  u = u + applied(smoother, v - applied(poisson, u));
  program.output(solution, u);
  program.output(residual, v - applied(poisson, u));
  return program.compile(options);
}

/// The benchmark's random number for a cell, reached by squaring, so that no rank draws another's.
struct Draw {
  sv::Index n;

  KOKKOS_INLINE_FUNCTION double operator()(const sv::Point& p) const {
    std::uint64_t x = 314159265;
    std::uint64_t factor = 1220703125;  // 5^13
    for (sv::Index m = (p[0] * n + p[1]) * n + p[2] + 1; m > 0; m /= 2, factor *= factor) {
      x *= m % 2 == 1 ? factor : 1;
    }
    return static_cast<double>(x % (std::uint64_t{1} << 46));
  }
};

/// +1 at the ten largest draws, and -1 at the ten smallest.
sv::Array<double> charges_on(const sv::Grid& grid) {
  const sv::Array<double> draws = sv::generate(grid, Draw{grid.shape()[0]});
  const sv::Grid single(grid.comm(), sv::Shape());
  const auto high = sv::scatter<double>(single, {HUGE_VAL});
  const auto low = sv::scatter<double>(single, {-HUGE_VAL});
  // Each step moves the two bounds in, to the next draw.
  sv::Program search;
  const Value x = search.input(draws);
  search.output(high, sv::max(sv::select(x < search.input(high), x, -HUGE_VAL)));
  search.output(low, sv::min(sv::select(x > search.input(low), x, HUGE_VAL)));
  search.compile().run(10);

  sv::Program marking;
  const Value y = marking.input(draws);
  marking.output(draws, sv::cast<double>(y >= high.item()) - sv::cast<double>(y <= low.item()));
  marking.compile().run();
  return draws;
}

double norm_of(const sv::Array<double>& residual) {
  sv::Program program;
  const Value r = program.input(residual);
  const sv::Array<double> squares = program.output(sv::sum(r * r));
  program.compile().run();
  return std::sqrt(squares.item() / static_cast<double>(residual.grid().size()));
}

/// NASA's norms of the last residual.
struct ProblemClass {
  const char* name;
  sv::Index size, cycles;
  const char* smoother;
  double norm;
};

constexpr ProblemClass classes[] = {{"class S", 32, 4, "a", 5.307707005734e-05},
                                    {"class W", 128, 4, "a", 6.467329375339e-06},
                                    {"class A", 256, 4, "a", 2.433365309069e-06},
                                    {"class B", 256, 20, "b", 1.800564401355e-06},
                                    {"class C", 512, 20, "b", 5.706732285740e-07}};

driver::Simulation start(const driver::Settings& settings) {
  const sv::Index n = settings.integer("size");
  if (!std::has_single_bit(static_cast<std::uint64_t>(n))) {
    settings.refuse("size", "each grid halves the last; give a power of two, such as 32 or 128");
  }
  const sv::Grid grid = settings.grid({n, n, n}, 8 * sizeof(double));
  const sv::Array<double> charges = charges_on(grid);
  const sv::Array<double> u(grid);
  const sv::Array<double> r(grid);
  sv::copy(charges, r);
  const Weights smoother = settings.text("smoother") == "a" ? Weights{-3. / 8, 1. / 32, -1. / 64, 0}
                                                            : Weights{-3. / 17, 1. / 33, -1. / 61, 0};
  driver::Simulation simulation = {
      .plan = cycling(u, r, charges, smoother, settings.compile_options()),
      .state = {{"u", u}, {"r", r}},
      .fields = [=] { return driver::Arrays{{"u", u}, {"r", r}}; },
      .results = [=](sv::Index /*step*/) { return driver::Numbers{{"norm", norm_of(r)}}; },
      .spacing = 1 / static_cast<double>(n),
      .least_batch = 1};
  for (const ProblemClass& known : classes) {
    if (known.size != n || known.cycles != settings.integer("steps") ||
        known.smoother != settings.text("smoother"))
      continue;
    simulation.verify = [=] {
      return std::vector<driver::Check>{
          {known.name + std::string(" norm"), norm_of(r), known.norm, 1e-8 * known.norm}};
    };
  }
  return simulation;
}

}  // namespace

int main(int argc, char** argv) {
  return driver::run(
      {.name = "multigrid",
       .summary = "Runs the V-cycles of the NAS benchmark MG on a periodic cube.",
       .keys = {{"size", 32, "The points along each axis, a power of two", 4, 1 << 14},
                {.name = "smoother",
                 .fallback = "a",
                 .help = "a for the classes S, W and A; b for B and C",
                 .choices = {"a", "b"}}},
       .steps = 4,
       .cases = "the sizes 32, 128 and 256 after 4 steps, and 256 and 512 after 20 with the smoother b",
       .start = start},
      argc, argv);
}
