#include "schedule/topology.hpp"

#include "geometry/box_set.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

bool FieldPart::has_last_face(int axis) const {
  return stagger.has_both(axis) && boundaries[axis].wall(0).kind != Wall::Kind::periodic;
}

Decomposition FieldPart::points(Decomposition cells) const {
  for (int a = 0; a < cells.axes(); ++a) {
    if (has_last_face(a)) cells = cells.with_last_face(a);
  }
  return cells;
}

Box FieldPart::owned(const Shape& cells, Box shard) const {
  for (int a = 0; a < shard.axes(); ++a) shard.hi[a] += has_last_face(a) && shard.hi[a] == cells[a] ? 1 : 0;
  return shard;
}

Box FieldPart::held(Box shard) const {
  for (int a = 0; a < shard.axes(); ++a) shard.hi[a] += stagger.has_both(a) ? 1 : 0;
  return shard;
}

Topology::Topology(const Shape& cells, const std::vector<FieldPart>& parts, Turning turning)
    : cells_(cells), parts_(parts), turning_(turning) {
  for (const FieldPart& part : parts) {
    stored_.push_back(part.owned(cells, box_of(cells)));
    Point& shifts = shifts_.emplace_back();
    for (int a = 0; a < cells.axes(); ++a) shifts.push_back(part.stagger.shift(a));
  }
}

std::unique_ptr<Topology> Topology::of(const char* call, const Shape& cells,
                                       const std::vector<FieldPart>& parts, Turning turning) {
  const bool is_glued = !cells.empty() && parts.front().boundaries[0].wall(0).seams != nullptr;
  for (const FieldPart& part : parts) {
    for (int at = 0; at < (is_glued ? 1 : 2 * cells.axes()); ++at) {
      const Wall& first = parts.front().boundaries[at / 2].wall(at % 2);
      const Wall& own = part.boundaries[at / 2].wall(at % 2);
      const auto kind_of = [](const Wall& wall) {
        return std::tie(wall.kind, wall.pivot, wall.about, wall.seams);
      };
      if ((is_seam(first) || is_seam(own)) && kind_of(first) != kind_of(own)) {
        fail("{}: on axis {}, one component has the boundary {} and another {}; their seams must match", call,
             counted(at / 2), wall_text(first), wall_text(own));
      }
    }
  }
  return is_glued ? glued_topology(call, cells, parts, turning) : folded_topology(cells, parts, turning);
}

Piece read_through(const Piece& piece, const Image& image) {
  Piece result = piece;
  result.part = image.part;
  result.negate = piece.negate != image.negate;
  result.target_axes = image.turn.axes;
  for (int b = 0; b < piece.runs.axes(); ++b) {
    Run& run = result.runs[b] = piece.runs[image.turn.axes[b]];
    run.from = image.turn.signs[b] * run.from + image.turn.offsets[b];
    run.from_step *= image.turn.signs[b];
  }
  return result;
}

}  // namespace selvage::detail
