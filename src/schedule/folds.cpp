// The topology of a grid that is folded, or closed by a pole, at the sides of one axis.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "geometry/box_set.hpp"
#include "schedule/topology.hpp"

namespace selvage::detail {

namespace {

Box rows_of(Box box, int axis, Index lo, Index hi) {
  box.lo[axis] = std::max(box.lo[axis], lo);
  box.hi[axis] = std::min(box.hi[axis], hi);
  return box;
}

class Folds final : public Topology {
 public:
  Folds(const Shape& cells, const std::vector<FieldPart>& parts, Turning turning)
      : Topology(cells, parts, turning) {
    for (int at = 0; at < 2 * cells.axes(); ++at) {
      if (is_fold(parts.front().boundaries[at / 2].wall(at % 2))) axis_ = at / 2;
    }
  }

  [[nodiscard]] std::vector<Piece> pieces(const Box& box, int part) const override {
    std::vector<Piece> result;
    add_pieces(box, {Turn::identity(box.axes()), part}, result);
    return result;
  }

  [[nodiscard]] std::vector<Orbit> orbits(const Box& box, int part) const override {
    std::vector<Orbit> result;
    for (const int side : {0, 1}) {
      if (!folds_at(side) || (line(side) - doubled(0, shifts_[part][axis_])) % 2 != 0) continue;
      const Index row = (line(side) - doubled(0, shifts_[part][axis_])) / 2;
      const Index about = modulo(wall(part, side).about, box.axes());
      for (const Index laps : {-1, 0, 1}) {
        Image twin = across(part, side);
        twin.turn.offsets[about] += laps * cells_[about];
        const Box points =
            intersection(rows_of(box, axis_, row, row + 1), twin.turn.inverse()(stored_[part]));
        if (!points.empty()) result.push_back({points, {{Turn::identity(box.axes()), part}, twin}});
      }
    }
    return result;
  }

  [[nodiscard]] Box originals(int part) const override {
    return axis_ < 0 ? stored_[part] : rows_of(stored_[part], axis_, limit(part, 0), limit(part, 1));
  }

 private:
  /// Farther than any index.
  static constexpr Index far = 4 * max_cells;

  [[nodiscard]] const Wall& wall(int part, int side) const {
    return parts_[part].boundaries[axis_].wall(side);
  }
  [[nodiscard]] bool folds_at(int side) const { return axis_ >= 0 && is_fold(wall(0, side)); }

  /// The doubled coordinate of the line along which a side is folded.
  [[nodiscard]] Index line(int side) const {
    const Index inset = folds_through_cells(wall(0, side)) ? 1 : 0;
    return side == 0 ? inset : 2 * cells_[axis_] - inset;
  }

  /// The rows from the limit of side 0 up to that of side 1 lie beyond neither fold.
  [[nodiscard]] Index limit(int part, int side) const {
    if (!folds_at(side)) return side == 0 ? -far : far;
    const Index distance = line(side) - doubled(0, shifts_[part][axis_]);
    return side == 0 ? ceil_div(distance, 2) : floor_div(distance, 2) + 1;
  }

  [[nodiscard]] Image across(int part, int side) const {
    const Wall& fold = wall(part, side);
    const Index about = modulo(fold.about, cells_.axes());
    Turn turn = Turn::identity(cells_.axes());
    turn.signs[axis_] = -1;
    turn.offsets[axis_] = 2 * line(side);
    if (fold.kind == Wall::Kind::pole) {
      turn.offsets[about] = cells_[about];
    } else {
      turn.signs[about] = -1;
      turn.offsets[about] = 2 * cells_[about] + (fold.pivot == Pivot::t ? 2 : 0);
    }
    // A third component points out of the surface, which no fold turns over.
    const bool flips = turning_ == Turning::vector && part < 2;
    return {turn.of_indices(shifts_[part], shifts_[part]), part, fold.negated != flips};
  }

  /// The pieces for points that lie beyond no fold. A wall opposite a fold sees only the original rows.
  [[nodiscard]] std::vector<Piece> wall_pieces(const Box& box, int part) const {
    const Box rows = originals(part);
    std::vector<AxisMap> maps;
    maps.reserve(box.axes());
    for (int a = 0; a < box.axes(); ++a)
      maps.push_back(AxisMap::shifted(rows.extent(a), -rows.lo[a], parts_[part].boundaries[a]));
    std::vector<Piece> result = pieces_of(box, maps);
    for (Piece& piece : result) {
      piece.need = piece.part = part;
      if (axis_ >= 0) piece.runs[axis_].from += rows.lo[axis_];
    }
    return result;
  }

  /// `box` holds the images of the targets, after the folds that they have crossed so far.
  void add_pieces(const Box& box, const Image& image, std::vector<Piece>& result) const {
    const int part = image.part;
    const Box between = axis_ < 0 ? box : rows_of(box, axis_, limit(part, 0), limit(part, 1));
    const Turn back = image.turn.inverse();
    for (Piece& piece : wall_pieces(between, part)) {
      for (int a = 0; a < box.axes(); ++a) {
        Run& run = piece.runs[a];
        run.to = back.signs[a] * run.to + back.offsets[a];
        run.to_step *= back.signs[a];
        run.period *= back.signs[a];
      }
      if (piece.constant < 0) piece.negate = piece.negate != image.negate;
      result.push_back(piece);
    }
    for (const int side : {0, 1}) {
      if (!folds_at(side)) continue;
      const Box beyond =
          side == 0 ? rows_of(box, axis_, -far, limit(part, 0)) : rows_of(box, axis_, limit(part, 1), far);
      if (beyond.empty()) continue;
      const Image next = across(part, side);
      add_pieces(next.turn(beyond), {image.turn.then(next.turn), part, image.negate != next.negate}, result);
    }
  }

  int axis_ = -1;  ///< the one that is folded, if any
};

}  // namespace

std::unique_ptr<Topology> folded_topology(const Shape& cells, const std::vector<FieldPart>& parts,
                                          Turning turning) {
  return std::make_unique<Folds>(cells, parts, turning);
}

}  // namespace selvage::detail
