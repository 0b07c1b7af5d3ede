#pragma once

#include <initializer_list>
#include <optional>
#include <selvage/geometry/box.hpp>
#include <selvage/geometry/per_axis.hpp>
#include <vector>

namespace selvage {

/// A number of cells on each side of one axis.
struct Width {
  Width() = default;

  template <std::integral Both>
  Width(Both both) : Width(both, both) {}

  template <std::integral Below, std::integral Above>
  Width(Below low, Above high) : below(static_cast<Index>(low)), above(static_cast<Index>(high)) {}

  Index below = 0;
  Index above = 0;

  friend bool operator==(const Width&, const Width&) = default;
};

/// One number for every side of every axis, or a `{below, above}` pair per axis.
class Widths {
 public:
  /// Leaves the widths to their default.
  Widths() = default;

  template <std::integral All>
  Widths(All all) : all_(static_cast<Index>(all)) {}

  Widths(std::initializer_list<Width> list) : list_(list) {}
  Widths(const std::vector<Width>& list) : list_(list) {}

  [[nodiscard]] bool given() const { return all_ || list_.axes() > 0; }

  /// Throws an error in `call`, which calls them `what`, unless they suit a grid of that many axes.
  [[nodiscard]] detail::PerAxis<Width> on_axes(const char* call, const char* what, int axes) const;

 private:
  std::optional<Index> all_;
  detail::PerAxis<Width> list_;
};

/// The offsets that a kernel reads around each cell.
class Stencil {
 public:
  /// Reads along one axis at a time, so it reads no corners.
  [[nodiscard]] static Stencil star(const Widths& radius);

  /// Reads every offset within the radius, including the corners.
  [[nodiscard]] static Stencil box(const Widths& radius);

  /// Reads just these offsets. They need not include 0, nor be next to each other.
  [[nodiscard]] static Stencil offsets(std::vector<Point> offsets);

  /// The offsets on a grid of that many axes, as disjoint boxes. A stencil for another number of axes is an
  /// error in `call`.
  [[nodiscard]] std::vector<Box> boxes(const char* call, int axes) const;

 private:
  enum class Kind { star, box, offsets };

  Stencil(Kind kind, const Widths& radius, std::vector<Point> offsets);

  Kind kind_;
  Widths radius_;
  std::vector<Point> offsets_;
};

}  // namespace selvage
