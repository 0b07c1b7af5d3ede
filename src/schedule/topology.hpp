// Which stored point each point stands for, where walls and seams decide that together.
#pragma once

#include <memory>
#include <selvage/geometry/stagger.hpp>

#include "geometry/seams.hpp"
#include "schedule/schedule.hpp"

namespace selvage::detail {

/// A scalar field, or one component of a vector or a pair.
struct FieldPart {
  Boundaries boundaries;
  Stagger stagger = {};

  /// Whether it stores the face above the last cell of an axis.
  [[nodiscard]] bool has_last_face(int axis) const;

  /// Who owns its points, given who owns the cells.
  [[nodiscard]] Decomposition points(Decomposition cells) const;

  /// The points that a rank with that shard of a grid's cells owns.
  [[nodiscard]] Box owned(const Shape& cells, Box shard) const;

  /// The points that its view has room for, leaving out the ghosts.
  [[nodiscard]] Box held(Box shard) const;
};

/// Stored points that hold the same values as some others.
struct Image {
  Turn turn;  ///< from the indices of those others
  int part = 0;
  bool negate = false;
};

/// A box of points on a seam, with all the places that store them. The first is the box itself.
struct Orbit {
  Box box;
  std::vector<Image> images;
};

class Topology {
 public:
  /// The boundaries have passed `require_seams_fit`. Throws an error in `call` unless the parts fit them too.
  [[nodiscard]] static std::unique_ptr<Topology> of(const char* call, const Shape& cells,
                                                    const std::vector<FieldPart>& parts, Turning turning);

  Topology(const Shape& cells, const std::vector<FieldPart>& parts, Turning turning);
  virtual ~Topology() = default;

  [[nodiscard]] const std::vector<FieldPart>& parts() const { return parts_; }

  /// The pieces that fill a box of a part's points, whoever owns their sources. They leave out the points
  /// that have no source. Their `need` is the part.
  [[nodiscard]] virtual std::vector<Piece> pieces(const Box& box, int part) const = 0;

  /// The points of a box that lie on a seam, as disjoint orbits. All of the box is stored.
  [[nodiscard]] virtual std::vector<Orbit> orbits(const Box& box, int part) const = 0;

  /// The stored points that are their own sources. The others lie beyond a fold.
  [[nodiscard]] virtual Box originals(int part) const { return stored_[part]; }

 protected:
  Shape cells_;
  std::vector<FieldPart> parts_;
  Turning turning_;
  std::vector<Box> stored_;    ///< the points of each part
  std::vector<Point> shifts_;  ///< of each part, as for `doubled`
};

/// For at most one axis with folds or poles.
[[nodiscard]] std::unique_ptr<Topology> folded_topology(const Shape& cells,
                                                        const std::vector<FieldPart>& parts, Turning turning);

/// For blocks with seams.
[[nodiscard]] std::unique_ptr<Topology> glued_topology(const char* call, const Shape& cells,
                                                       const std::vector<FieldPart>& parts, Turning turning);

/// The piece that goes on from where another reads, to the image of that.
[[nodiscard]] Piece read_through(const Piece& piece, const Image& image);

}  // namespace selvage::detail
