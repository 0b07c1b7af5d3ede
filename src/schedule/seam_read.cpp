#include "schedule/seam_read.hpp"

#include "geometry/box_set.hpp"
#include "geometry/box_tree.hpp"
#include "geometry/text.hpp"
#include "schedule/reads.hpp"
#include "schedule/topology.hpp"

namespace selvage::detail {

SeamRead::SeamRead(const char* call, const Boundaries& boundaries, const Shape& source, CellType type,
                   const Point& start, const PerAxis<Width>& reach) {
  require_seams_fit(call, boundaries, source, reach);
  std::vector<std::byte> constants((hole_constant + 1) * type.size);
  for (int at = 0; at < 2 * source.axes(); ++at) {
    const Wall& wall = boundaries[at / 2].wall(at % 2);
    require_negatable(call, wall, type);
    if (wall.kind == Wall::Kind::constant) wall.value.write(call, type, &constants[at * type.size]);
  }
  data_ = std::make_shared<const Data>(
      Data{boundaries, boundaries[0].wall(0).seams, start,
           fmt::format("from {}, {}", point_text(start), walls_text(boundaries, source.axes())),
           std::move(constants)});
}

bool SeamRead::is_needed(const Boundaries& boundaries, int axis) {
  const Wall& low = boundaries[axis].wall(0);
  return is_seam(low) || is_seam(boundaries[axis].wall(1)) || boundaries[0].wall(0).seams != nullptr ||
         (low.kind == Wall::Kind::periodic && low.negated);
}

bool SeamRead::is_needed_on_any(const Boundaries& boundaries, int axes) {
  return axes > 0 && (is_needed(boundaries, axes - 1) || is_needed_on_any(boundaries, axes - 1));
}

std::uint64_t SeamRead::digest() const { return std::hash<std::string>()(text()); }

Schedule SeamRead::schedule(const Decomposition& source, const Decomposition& target, int rank) const {
  const std::unique_ptr<Topology> topology =
      Topology::of("plan", source.shape(), {{data_->boundaries}}, Turning::scalar);
  const auto pieces_of_shard = [&](const Box& shard) {
    std::vector<Piece> pieces = topology->pieces(moved(shard, data_->start), 0);
    std::vector<Box> filled;
    for (Piece& piece : pieces) {
      for (int b = 0; b < shard.axes(); ++b) piece.runs[b].to -= data_->start[piece.target_axis(b)];
      filled.push_back(piece.targets());
    }
    for (const Box& gap : BoxTree(std::move(filled)).gaps_in(shard))
      pieces.emplace_back(same_cells(gap)).constant = hole_constant;
    return pieces;
  };
  return make_schedules({&source, 1}, {target, pieces_of_shard, Point::filled(source.axes(), 0)}, rank)
      .front();
}

}  // namespace selvage::detail
