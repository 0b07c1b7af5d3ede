// The MG kernel of the NAS Parallel Benchmarks: V-cycles for a periodic Poisson problem. A step is one cycle.
#include <bit>
#include <cstdint>
#include <selvage/selvage.hpp>

#include "driver/app.hpp"
#include "problem.hpp"

namespace {

namespace sv = selvage;
namespace driver = sv::driver;
using namespace multigrid;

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
  const Weights smoother = settings.text("smoother") == "a" ? smoother_a : smoother_b;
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
