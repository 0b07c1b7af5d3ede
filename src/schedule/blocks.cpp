// The topology of blocks that are glued side to side. The walls at a block's other sides apply first. Then a
// point is carried over the seams into a block, and, if that leaves it on a face that the block does not
// store, on to one that does. All turns here are of doubled coordinates.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"
#include "schedule/topology.hpp"

namespace selvage::detail {

namespace {

/// Cuts a box into the largest ones on which `key(axis, index)` is constant. It never falls as an index
/// rises.
template <class Key>
std::vector<Box> cut_by(const Box& box, const Key& key) {
  std::vector<Box> parts = {box};
  for (int a = 0; a < box.axes(); ++a) {
    std::vector<Box> slabs;
    for (Index lo = box.lo[a]; lo < box.hi[a];) {
      Index hi = lo + 1;
      for (Index past = box.hi[a]; hi < past;) {
        const Index middle = hi + (past - hi) / 2;
        key(a, middle) == key(a, lo) ? hi = middle + 1 : past = middle;
      }
      for (Box part : parts) {
        part.lo[a] = lo;
        part.hi[a] = hi;
        slabs.push_back(part);
      }
      lo = hi;
    }
    parts = std::move(slabs);
  }
  return parts;
}

class Blocks final : public Topology {
 public:
  Blocks(const char* call, const Shape& cells, const std::vector<FieldPart>& parts, Turning turning)
      : Topology(cells, parts, turning), gluing_(call, *parts.front().boundaries[0].wall(0).seams, cells) {
    for (int part = 0; part < std::ssize(parts); ++part) {
      if (shifts_[part][0] != 0)
        fail("{}: a field is shifted or staggered along axis {}, which numbers the blocks", call, counted(0));
      for (const auto& [side, turn] : gluing_.turns()) require_turnable(call, turn, part);
    }
  }

  [[nodiscard]] std::vector<Piece> pieces(const Box& box, int part) const override {
    const auto zone = [&](int a, Index i) {
      return a == 0 ? i : i < 0 ? -1 : i < stored_[part].hi[a] ? 0 : 1;
    };
    const auto laps = [&](int a, Index i) { return laps_of(a, doubled(i, shifts_[part][a])); };
    std::vector<Piece> result;
    for (const Box& targets : cut_by(box, zone)) {
      const Index block = targets.lo[0];
      if (block < 0 || block >= cells_[0]) continue;
      std::vector<AxisMap> maps(1);
      for (int a = 1; a < box.axes(); ++a) {
        const bool is_glued = gluing_.across(block, a, targets.lo[a] < 0 ? 0 : 1) != nullptr;
        maps.push_back(is_glued ? AxisMap()
                                : AxisMap::shifted(stored_[part].hi[a], 0, parts_[part].boundaries[a]));
      }
      for (Piece& piece : pieces_of(targets, maps)) {
        piece.need = piece.part = part;
        if (piece.constant >= 0) {
          result.push_back(piece);
          continue;
        }
        for (const Box& points : cut_by(piece.source(), laps)) {
          std::vector<Index> place = {block};
          for (int a = 1; a < box.axes(); ++a) place.push_back(laps(a, points.lo[a]));
          if (const std::optional<Turn>& turn = turn_to(place)) add_pieces(piece, points, *turn, result);
        }
      }
    }
    return result;
  }

  [[nodiscard]] std::vector<Orbit> orbits(const Box& box, int part) const override {
    std::vector<Orbit> result;
    for (const Box& points : cut_at_faces(box, part)) {
      Orbit orbit{points, stored_images(points, part, Turn::identity(box.axes()))};
      if (orbit.images.size() > 1) result.push_back(std::move(orbit));
    }
    return result;
  }

 private:
  /// The part that a part's values come from. Component c points along axis c + 1.
  [[nodiscard]] int source_part(const Turn& turn, int part) const {
    return turning_ == Turning::scalar || part + 1 >= cells_.axes() ? part : turn.image_of(part + 1) - 1;
  }

  void require_turnable(const char* call, const Turn& turn, int part) const {
    const int source = source_part(turn, part);
    if (source >= std::ssize(parts_)) {
      fail("{}: a seam turns axis {} into axis {}, along which there is no component; give all three", call,
           counted(part + 1), counted(source + 1));
    }
    for (int b = 1; b < cells_.axes(); ++b) {
      const Index a = turn.axes[b];
      if ((shifts_[part][a] == 0) == (shifts_[source][b] == 0)) continue;
      if (turning_ == Turning::scalar) {
        fail(
            "{}: a seam turns axis {} into axis {}, but a field lies on the faces of just one of them; give "
            "it "
            "with its partner, as a vector or a pair",
            call, counted(a), counted(b));
      }
      fail(
          "{}: a seam turns axis {} of component {} into axis {} of component {}, but only one of the two "
          "lies "
          "on faces there; shift them alike",
          call, counted(a), counted(part), counted(b), counted(source));
    }
  }

  [[nodiscard]] Image image_by(const Turn& turn, int part) const {
    const int source = source_part(turn, part);
    const bool flips =
        turning_ == Turning::vector && source + 1 < cells_.axes() && turn.signs[source + 1] < 0;
    return {turn.of_indices(shifts_[part], shifts_[source]), source, flips};
  }

  /// How many blocks away a coordinate lies. A face between two counts as in the nearer.
  [[nodiscard]] Index laps_of(int axis, Index at) const {
    return at <= 0 ? floor_div(at, 2 * cells_[axis]) : ceil_div(at, 2 * cells_[axis]) - 1;
  }

  /// `place` is a block, and then a number of blocks along each of its axes. Returns the turn into the block
  /// that lies there, if every shortest way to it exists and gives the same.
  [[nodiscard]] const std::optional<Turn>& turn_to(const std::vector<Index>& place) const {
    if (const auto known = turns_.find(place); known != turns_.end()) return known->second;
    std::optional<Turn> agreed;
    for (int a = 1; a < cells_.axes(); ++a) {
      if (place[a] == 0) continue;
      const Index direction = place[a] > 0 ? 1 : -1;
      std::vector<Index> nearer = place;
      nearer[a] -= direction;
      const std::optional<Turn>& before = turn_to(nearer);
      if (!before) return turns_[place];
      const int b = before->image_of(a);
      const Turn* step =
          gluing_.across(place[0] + before->offsets[0] / 2, b, direction * before->signs[b] > 0 ? 1 : 0);
      if (step == nullptr || (agreed && *agreed != before->then(*step))) return turns_[place];
      agreed = before->then(*step);
    }
    return turns_[place] = agreed.value_or(Turn::identity(cells_.axes()));
  }

  /// Cuts a box so that the points of each part lie on the same sides of one block.
  [[nodiscard]] std::vector<Box> cut_at_faces(const Box& box, int part) const {
    return cut_by(box, [&](int a, Index i) {
      const Index at = doubled(i, shifts_[part][a]);
      return a == 0 ? i : floor_div(at, 2 * cells_[a]) + ceil_div(at, 2 * cells_[a]);
    });
  }

  /// Follows the seams on which `first` puts one box of `cut_at_faces`, and returns the images that are
  /// stored, with the fewest seams first.
  [[nodiscard]] std::vector<Image> stored_images(const Box& points, int part, const Turn& first) const {
    Point corner = points.lo;
    for (int a = 0; a < corner.axes(); ++a) corner[a] = doubled(corner[a], shifts_[part][a]);
    std::vector<Image> images;
    std::vector<Turn> turns = {first};
    for (std::size_t i = 0; i < turns.size(); ++i) {
      const Turn turn = turns[i];
      const Image image = image_by(turn, part);
      if (stored_[image.part].contains(image.turn(points.lo))) images.push_back(image);
      const Point at = turn(corner);
      for (int b = 1; b < at.axes(); ++b) {
        if (at[b] % (2 * cells_[b]) != 0) continue;
        const Turn* step = gluing_.across(at[0] / 2, b, at[b] == 0 ? 0 : 1);
        if (step != nullptr && std::ranges::count(turns, turn.then(*step)) == 0)
          turns.push_back(turn.then(*step));
      }
    }
    return images;
  }

  /// Adds the part of a piece that reads `points`, which `turn` takes into a block or onto its sides.
  void add_pieces(const Piece& piece, const Box& points, const Turn& turn, std::vector<Piece>& result) const {
    const Image image = image_by(turn, piece.part);
    const Box stored = intersection(points, image.turn.inverse()(stored_[image.part]));
    if (!stored.empty()) result.push_back(read_through(piece.reading(stored), image));
    for (const Box& rest : difference(points, stored)) {
      for (const Box& face : cut_at_faces(rest, piece.part)) {
        const std::vector<Image> images = stored_images(face, piece.part, turn);
        if (!images.empty()) result.push_back(read_through(piece.reading(face), images.front()));
      }
    }
  }

  Gluing gluing_;
  mutable std::map<std::vector<Index>, std::optional<Turn>> turns_;
};

}  // namespace

std::unique_ptr<Topology> glued_topology(const char* call, const Shape& cells,
                                         const std::vector<FieldPart>& parts, Turning turning) {
  return std::make_unique<Blocks>(call, cells, parts, turning);
}

}  // namespace selvage::detail
