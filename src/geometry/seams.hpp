// The boundaries that join the domain to itself other than axis by axis: folds, poles and glued blocks.
#pragma once

#include <map>
#include <selvage/geometry/boundary.hpp>
#include <selvage/geometry/stencil.hpp>
#include <tuple>

#include "geometry/turn.hpp"

namespace selvage::detail {

/// What `Boundary::seams` was given. Equal lists share one of these, which lasts as long as the process.
struct SeamList {
  std::vector<Seam> seams;
  std::uint64_t digest = 0;

  [[nodiscard]] static const SeamList* of(const std::vector<Seam>& seams);
  [[nodiscard]] static const SeamList* cubed_sphere();
};

[[nodiscard]] inline bool is_fold(const Wall& wall) {
  return wall.kind == Wall::Kind::fold || wall.kind == Wall::Kind::pole;
}

[[nodiscard]] inline bool is_seam(const Wall& wall) {
  return is_fold(wall) || wall.kind == Wall::Kind::seams;
}

[[nodiscard]] inline bool can_be_negated(const Wall& wall) {
  using enum Wall::Kind;
  return wall.kind == symmetric || wall.kind == reflect || wall.kind == periodic || is_fold(wall);
}

/// Whether the fold runs through the centres of the outermost cells, and not along their edge.
[[nodiscard]] inline bool folds_through_cells(const Wall& wall) {
  return wall.kind == Wall::Kind::fold && wall.pivot != Pivot::f;
}

[[nodiscard]] bool has_seams(const Boundaries& boundaries, int axes);

/// The seams of blocks of one shape, as a turn for each glued side.
class Gluing {
 public:
  /// Throws an error in `call` unless the seams fit a grid of that shape.
  Gluing(const char* call, const SeamList& list, const Shape& shape);

  /// Takes the doubled coordinates of a block to those of the block past that side. Null if there is none.
  [[nodiscard]] const Turn* across(Index block, int axis, int side) const;

  /// The turns of all sides, by block, axis and side.
  [[nodiscard]] const auto& turns() const { return turns_; }

 private:
  std::map<std::tuple<Index, int, int>, Turn> turns_;
};

/// Throws an error in `call` unless any seams among the boundaries fit a grid of that shape, and reads that
/// reach so far.
void require_seams_fit(const char* call, const Boundaries& boundaries, const Shape& shape,
                       const PerAxis<Width>& reach);

}  // namespace selvage::detail
