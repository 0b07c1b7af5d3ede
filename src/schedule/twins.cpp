#include "schedule/twins.hpp"

#include <algorithm>

#include "geometry/box_set.hpp"
#include "schedule/reads.hpp"

namespace selvage::detail {

namespace {

/// Returns a part of the box to treat apart, unless the two images are in the same row-major order all over
/// it.
std::optional<Box> cut_for_order(const Box& box, const Turn& f, const Turn& g) {
  for (int b = 0; b < box.axes(); ++b) {
    const Index first = f(box.lo)[b] - g(box.lo)[b];
    Index least = first;
    Index most = first;
    int varying = -1;
    for (int a = 0; a < box.axes(); ++a) {
      const Index slope = (f.axes[b] == a ? f.signs[b] : 0) - (g.axes[b] == a ? g.signs[b] : 0);
      (slope < 0 ? least : most) += slope * (box.extent(a) - 1);
      if (slope != 0 && box.extent(a) > 1) varying = a;
    }
    if (least > 0 || most < 0) break;
    if (varying < 0) continue;
    Box part = box;
    part.hi[varying] = box.lo[varying] + std::clamp<Index>(std::abs(first) / 2, 1, box.extent(varying) - 1);
    return part;
  }
  return std::nullopt;
}

/// Drops the images that lie in holes. Returns a part of the orbit to treat apart, unless all its points are
/// alike in that and in the order of their images.
std::optional<Box> settle(Orbit& orbit, std::span<const Decomposition> points) {
  for (auto image = orbit.images.begin(); image != orbit.images.end();) {
    const std::vector<Box> holes = points[image->part].holes_in(image->turn(orbit.box));
    if (!holes.empty() && holes.front().size() < orbit.box.size())
      return image->turn.inverse()(holes.front());
    image = holes.empty() ? image + 1 : orbit.images.erase(image);
  }
  for (auto f = orbit.images.begin(); f != orbit.images.end(); ++f) {
    for (auto g = orbit.images.begin(); g != f; ++g) {
      if (const std::optional<Box> part = cut_for_order(orbit.box, f->turn, g->turn)) return part;
    }
  }
  return std::nullopt;
}

std::vector<Orbit> settled(std::vector<Orbit> pending, std::span<const Decomposition> points) {
  std::vector<Orbit> result;
  while (!pending.empty()) {
    Orbit orbit = std::move(pending.back());
    pending.pop_back();
    if (const std::optional<Box> part = settle(orbit, points)) {
      pending.push_back({*part, orbit.images});
      for (const Box& rest : difference(orbit.box, *part)) pending.push_back({rest, orbit.images});
    } else if (orbit.images.size() > 1) {
      result.push_back(std::move(orbit));
    }
  }
  return result;
}

struct TwinPieces {
  int needs;
  std::vector<Piece> pieces = {};
  std::vector<Mean> means = {};

  void add_first(const Orbit& orbit, int part) {
    const auto index = [&](const Image& image) { return std::vector<Index>(image.turn(orbit.box.lo)); };
    const Image& first = *std::ranges::min_element(orbit.images, {}, index);
    if (first.turn(orbit.box.lo) != orbit.box.lo)
      pieces.emplace_back(read_through(same_cells(orbit.box), first)).need = part;
  }

  void add_mean(const Orbit& orbit, int part) {
    std::map<std::pair<std::vector<Index>, int>, const Image*> values;
    for (const Image& image : orbit.images) {
      const Image* known = values.try_emplace({image.turn(orbit.box.lo), image.part}, &image).first->second;
      if (known->negate == image.negate) continue;
      Piece& zero = pieces.emplace_back(same_cells(orbit.box));
      zero.need = zero.part = part;
      zero.constant = hole_constant;
      return;
    }
    if (values.size() == 1) return;
    means.push_back({part, orbit.box, static_cast<int>(values.size())});
    for (const auto& [index, image] : values)
      pieces.emplace_back(read_through(same_cells(orbit.box), *image)).need = needs++;
  }
};

}  // namespace

TwinSchedules twin_schedules(const Topology& topology, const Decomposition& cells, bool averages, int rank) {
  const std::vector<FieldPart>& parts = topology.parts();
  std::vector<Decomposition> points;
  points.reserve(parts.size());
  for (const FieldPart& part : parts) points.push_back(part.points(cells));
  const auto twins_of = [&](const Box& shard) {
    TwinPieces twins{static_cast<int>(parts.size())};
    for (int part = 0; part < std::ssize(parts) && !shard.empty(); ++part) {
      for (const Orbit& orbit :
           settled(topology.orbits(parts[part].owned(cells.shape(), shard), part), points))
        averages ? twins.add_mean(orbit, part) : twins.add_first(orbit, part);
    }
    return twins;
  };
  const Reads reads{cells, [&](const Box& shard) { return twins_of(shard).pieces; },
                    Point::filled(cells.axes(), 1)};
  return {make_schedules(points, reads, rank), twins_of(cells.shard(rank)).means};
}

}  // namespace selvage::detail
