#include "halo/walls.hpp"

#include "geometry/text.hpp"

namespace selvage::detail {

Index code_of(const Boundaries& boundaries, int axes) {
  Index code = 0;
  for (int a = 0; a < axes; ++a) {
    for (int side = 0; side < 2; ++side) {
      const Wall& wall = boundaries[a].wall(side);
      code = code * 16 + static_cast<Index>(wall.kind) * 2 + (wall.negated ? 1 : 0);
    }
  }
  return code;
}

std::string walls_text(const Boundaries& boundaries, int axes) {
  std::string text;
  for (int a = 0; a < axes; ++a) {
    const std::string low = wall_text(boundaries[a].wall(0));
    const std::string high = wall_text(boundaries[a].wall(1));
    text += fmt::format("{}{}", a > 0 ? ", " : "", low == high ? low : fmt::format("{}/{}", low, high));
  }
  return text;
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
