// Two grids of the unit sphere, each as the places of its cells' corners.
#pragma once

#include <cmath>
#include <numbers>
#include <selvage/selvage.hpp>

namespace globe {

namespace sv = selvage;

inline constexpr double pi = std::numbers::pi;

struct Vector {
  double x, y, z;

  KOKKOS_FUNCTION Vector operator+(const Vector& b) const { return {x + b.x, y + b.y, z + b.z}; }
  KOKKOS_FUNCTION Vector operator*(double k) const { return {k * x, k * y, k * z}; }
  [[nodiscard]] KOKKOS_FUNCTION double dot(const Vector& b) const { return x * b.x + y * b.y + z * b.z; }
  [[nodiscard]] KOKKOS_FUNCTION Vector unit() const { return *this * (1 / std::sqrt(dot(*this))); }
  [[nodiscard]] KOKKOS_FUNCTION Vector cross(const Vector& b) const {
    return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x};
  }
};

/// The equiangular cubed sphere. Its axes are the face, x and y.
struct CubedSphere {
  sv::Index n;

  /// The directions of a face's axes, and its outward normal.
  struct Frame {
    Vector along_x, along_y, normal;
  };

  [[nodiscard]] KOKKOS_FUNCTION static Frame frame(sv::Index face) {
    // Each face follows from the one before it, across its high side of x if that one is even, and else of y.
    Frame f = {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}};
    for (sv::Index before = 0; before < face; ++before) {
      f = before % 2 == 0 ? Frame{f.normal * -1, f.along_y, f.along_x}
                          : Frame{f.along_x, f.normal * -1, f.along_y};
    }
    return f;
  }

  [[nodiscard]] sv::Shape shape() const { return {6, n, n}; }
  [[nodiscard]] static sv::Boundaries boundaries() { return sv::Boundary::cubed_sphere(); }
  [[nodiscard]] static sv::Stencil star(int radius) { return sv::Stencil::star({0, radius, radius}); }
  [[nodiscard]] static auto read(const sv::Neighbors<double>& w, int di, int dj) { return w(0, di, dj); }

  /// The point that lies those fractions of the way through a cell.
  [[nodiscard]] KOKKOS_FUNCTION Vector place(const sv::Point& cell, double di, double dj) const {
    const Frame f = frame(cell[0]);
    return (f.normal + f.along_x * slope(cell[1] + di) + f.along_y * slope(cell[2] + dj)).unit();
  }

  [[nodiscard]] sv::Point cell_at(const Vector& p) const {
    sv::Index face = 0;
    for (sv::Index other = 1; other < 6; ++other)
      face = frame(other).normal.dot(p) > frame(face).normal.dot(p) ? other : face;
    const auto index = [&](const Vector& along) {
      const double angle = std::atan2(along.dot(p), frame(face).normal.dot(p));
      return std::clamp<sv::Index>(static_cast<sv::Index>((2 * angle / pi + 0.5) * n), 0, n - 1);
    };
    return {face, index(frame(face).along_x), index(frame(face).along_y)};
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION double slope(double index) const {
    return std::tan(pi / 4 * (2 * index / n - 1));
  }
};

/// A tripolar grid. Axis 0 runs east, and axis 1 from the south pole to a fold between two poles at 65
/// degrees north. Projected from the south pole, its rows are ellipses with those two as their foci.
struct Tripolar {
  sv::Index n;

  /// The tangent of half of 25 degrees.
  static constexpr double focus = 0.22169466264293988;

  [[nodiscard]] sv::Shape shape() const { return {4 * n, 2 * n}; }
  [[nodiscard]] static sv::Boundaries boundaries() {
    return {sv::Boundary::periodic(),
            sv::Boundary::sides(sv::Boundary::pole(0), sv::Boundary::fold(0, sv::Pivot::f))};
  }
  [[nodiscard]] static sv::Stencil star(int radius) { return sv::Stencil::star(radius); }
  [[nodiscard]] static auto read(const sv::Neighbors<double>& w, int di, int dj) { return w(di, dj); }

  [[nodiscard]] KOKKOS_FUNCTION Vector place(const sv::Point& cell, double di, double dj) const {
    const double east = pi / 2 * (cell[0] + di) / n;
    const double north = pi / 4 * (cell[1] + dj) / n;
    // The projected point is (a, b) / w, and w is 0 at the south pole.
    const double w = std::sin(north);
    const double a = std::hypot(focus * w, std::cos(north)) * std::cos(east);
    const double b = std::cos(north) * std::sin(east);
    return Vector{2 * a * w, 2 * b * w, w * w - a * a - b * b}.unit();
  }

  /// `p` is not the south pole, and not on the fold.
  [[nodiscard]] sv::Point cell_at(const Vector& p) const {
    const double a = p.x / (1 + p.z);
    const double b = p.y / (1 + p.z);
    const double major = (std::hypot(a - focus, b) + std::hypot(a + focus, b)) / 2;
    const double minor = std::sqrt(std::max(major * major - focus * focus, 0.0));
    const double east = std::atan2(b * major, a * minor) + 2 * pi;
    return {static_cast<sv::Index>(east * 2 / pi * n) % (4 * n),
            std::min(static_cast<sv::Index>(std::atan2(1, minor) * 4 / pi * n), 2 * n - 1)};
  }
};

}  // namespace globe
