// The problem of the NAS benchmark MG: its stencils, its right-hand side and its published results.
#pragma once

#include <cmath>
#include <cstdint>
#include <selvage/selvage.hpp>

namespace multigrid {

namespace sv = selvage;
using Value = sv::Value<double>;

/// A 27-point stencil, by its weight on each kind of neighbour.
struct Weights {
  double center, face, edge, corner;
};

inline constexpr Weights poisson = {-8. / 3, 0, 1. / 6, 1. / 12};
inline constexpr Weights restriction = {1. / 2, 1. / 4, 1. / 8, 1. / 16};
inline constexpr Weights smoother_a = {-3. / 8, 1. / 32, -1. / 64, 0};
inline constexpr Weights smoother_b = {-3. / 17, 1. / 33, -1. / 61, 0};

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
inline sv::Array<double> charges_on(const sv::Grid& grid) {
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

inline double norm_of(const sv::Array<double>& residual) {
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

inline constexpr ProblemClass classes[] = {{"class S", 32, 4, "a", 5.307707005734e-05},
                                           {"class W", 128, 4, "a", 6.467329375339e-06},
                                           {"class A", 256, 4, "a", 2.433365309069e-06},
                                           {"class B", 256, 20, "b", 1.800564401355e-06},
                                           {"class C", 512, 20, "b", 5.706732285740e-07}};

}  // namespace multigrid
