// Test 1 of Williamson and others (1992): a cosine bell in a wind that turns the sphere as a solid body.
//
// It is solved with finite volumes. The flow through a side is the difference of the stream function at its
// ends, so it has no divergence. The height on a side is the fifth-order upwind one along the grid line, and
// a step has three Runge-Kutta stages. Curved grid lines make the whole of second order.
#pragma once

#include <array>

#include "sphere.hpp"

namespace globe {

using Value = sv::Value<double>;

/// What `Sample` gives for each cell. The first four are the areas that flow out through its sides while the
/// sphere turns by one radian.
enum class Quantity { east, west, north, south, area, height };

template <class Sphere>
struct Sample {
  Sphere sphere;
  Vector axis;    ///< of the wind
  Vector center;  ///< of the bell
  Quantity quantity;

  KOKKOS_FUNCTION double operator()(const sv::Point& cell) const {
    if (quantity == Quantity::height) {
      const Vector p = sphere.place(cell, 0.5, 0.5);
      const Vector normal = p.cross(center);
      const double radii = 3 * std::atan2(std::sqrt(normal.dot(normal)), p.dot(center));
      return radii < 1 ? 500 * (1 + std::cos(pi * radii)) : 0;
    }
    const Vector a = sphere.place(cell, 0, 0);
    const Vector b = sphere.place(cell, 1, 0);
    const Vector c = sphere.place(cell, 1, 1);
    const Vector d = sphere.place(cell, 0, 1);
    switch (quantity) {
      case Quantity::east: return axis.dot(c) - axis.dot(b);
      case Quantity::north: return axis.dot(d) - axis.dot(c);
      case Quantity::west: return axis.dot(a) - axis.dot(d);
      case Quantity::south: return axis.dot(b) - axis.dot(a);
      default: return triangle(a, b, c) + triangle(a, c, d);
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION static double triangle(const Vector& a, const Vector& b, const Vector& c) {
    return 2 * std::atan2(a.dot((b + a * -1).cross(c + a * -1)), 1 + a.dot(b) + b.dot(c) + c.dot(a));
  }
};

template <class Sphere>
class Model {
 public:
  /// `tilt` is the angle between the wind's axis and the globe's, in radians.
  Model(const Sphere& sphere, const sv::Grid& grid, double tilt)
      : sphere_(sphere), grid_(grid), axis_{-std::sin(tilt), 0, std::cos(tilt)} {}

  /// The bell's height is that after so many laps.
  [[nodiscard]] sv::Array<double> sample(Quantity quantity, double laps = 0) const {
    const Vector start = {0, -1, 0};
    const Vector center = start * std::cos(2 * pi * laps) + axis_.cross(start) * std::sin(2 * pi * laps);
    return sv::generate(grid_, Sample<Sphere>{sphere_, axis_, center, quantity});
  }

  /// The fewest steps for a lap in which no cell loses more than its own area in a step.
  [[nodiscard]] sv::Index steps_per_lap() const {
    sv::Program program;
    const std::array<Value, 4> out = outflows(program);
    const sv::Array<double> fastest =
        program.output(sv::max(sv::abs(out[0]) + sv::abs(out[1]) + sv::abs(out[2]) + sv::abs(out[3])));
    program.compile({.kernels = sv::Kernels::interpreted}).run();
    return static_cast<sv::Index>(std::ceil(pi * fastest.item()));
  }

  [[nodiscard]] sv::Plan stepping(const sv::Array<double>& height, sv::Index steps_per_lap,
                                  const sv::CompileOptions& options) const {
    sv::Program program;
    const std::array<Value, 4> out = outflows(program);
    const auto euler_step = [&](const Value& h) {
      const auto w = sv::neighbors(h, Sphere::star(3), Sphere::boundaries());
      const auto loss = [&](const Value& flow, int di, int dj) {
        // Sixty times the height on the side, seen from the cell `near` it, with the wind blowing `onward`.
        const auto upwind = [&](int near, int onward) {
          const auto at = [&](int k) {
            return Sphere::read(w, (near + k * onward) * di, (near + k * onward) * dj);
          };
          return 2.0 * at(-2) - 13.0 * at(-1) + 47.0 * at(0) + 27.0 * at(1) - 3.0 * at(2);
        };
        return flow * sv::select(flow > 0.0, upwind(0, 1), upwind(1, -1));
      };
      return Sphere::read(w, 0, 0) -
             2 * pi / 60 / static_cast<double>(steps_per_lap) *
                 (loss(out[0], 1, 0) + loss(out[1], -1, 0) + loss(out[2], 0, 1) + loss(out[3], 0, -1));
    };
    const Value h = program.input(height);
    const Value half_way = 0.75 * h + 0.25 * euler_step(euler_step(h));
    program.output(height, (h + 2.0 * euler_step(half_way)) / 3.0);
    return program.compile(options);
  }

 private:
  /// As shares of each cell's area.
  [[nodiscard]] std::array<Value, 4> outflows(sv::Program& program) const {
    const sv::Array<double> area = sample(Quantity::area);
    std::array<Value, 4> shares;
    for (int side = 0; side < 4; ++side)
      shares[side] = program.input(sample(static_cast<Quantity>(side)) / area);
    return shares;
  }

  Sphere sphere_;
  sv::Grid grid_;
  Vector axis_;
};

}  // namespace globe
