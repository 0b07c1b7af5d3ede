#include "halo/walls.hpp"

#include <map>

#include "geometry/seams.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

/// Seams have too many arguments to pack into a number, so those that this process has met are counted.
Index number_of_seams(const Boundaries& boundaries, int axes) {
  using Key = std::array<std::tuple<Wall::Kind, bool, Pivot, Index, const SeamList*>, 2 * max_axes>;
  static auto* const numbers = new std::map<Key, Index>;
  Key key = {};
  for (int at = 0; at < 2 * axes; ++at) {
    const Wall& wall = boundaries[at / 2].wall(at % 2);
    key[at] = {wall.kind, wall.negated, wall.pivot, wall.about, wall.seams};
  }
  return numbers->try_emplace(key, std::ssize(*numbers)).first->second;
}

}  // namespace

Index code_of(const Boundaries& boundaries, int axes) {
  Index code = 0;
  for (int a = 0; a < axes; ++a) {
    for (int side = 0; side < 2; ++side) {
      const Wall& wall = boundaries[a].wall(side);
      if (is_seam(wall)) return -1 - number_of_seams(boundaries, axes);
      code = code * 16 + static_cast<Index>(wall.kind) * 2 + (wall.negated ? 1 : 0);
    }
  }
  return code;
}

void write_constants(const char* call, const Boundary& boundary, int axis, CellType type,
                     std::byte* constants) {
  for (int side = 0; side < 2; ++side) {
    const Wall& wall = boundary.wall(side);
    if (wall.kind == Wall::Kind::constant)
      wall.value.write(call, type, constants + (2 * axis + side) * type.size);
  }
}

}  // namespace selvage::detail
