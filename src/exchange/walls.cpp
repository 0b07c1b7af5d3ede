#include "exchange/walls.hpp"

#include "geometry/text.hpp"
#include "kernels/copy.hpp"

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

void require_negatable(const char* call, const Boundary& boundary, CellType type) {
  if ((boundary.wall(0).negated || boundary.wall(1).negated) && !can_negate(type)) {
    fail("{}: a negated mirror needs integer, float or double cells, or complex ones, but the type is {}", call,
         to_string(type));
  }
}

void write_constants(const char* call, const Boundary& boundary, int axis, CellType type, std::byte* constants) {
  for (int side = 0; side < 2; ++side) {
    const Wall& wall = boundary.wall(side);
    if (wall.kind == Wall::Kind::constant) wall.value.write(call, type, constants + (2 * axis + side) * type.size);
  }
}

}  // namespace selvage::detail
