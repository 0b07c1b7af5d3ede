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

std::string walls_text(const Boundaries& boundaries, int axes) {
  const auto name = [](const Wall& wall) {
    constexpr const char* kinds[] = {"periodic", "constant", "edge", "symmetric", "reflect", "open"};
    return fmt::format("{}{}", wall.negated ? "negated " : "", kinds[static_cast<int>(wall.kind)]);
  };
  std::string text;
  for (int a = 0; a < axes; ++a) {
    const std::string low = name(boundaries[a].wall(0));
    const std::string high = name(boundaries[a].wall(1));
    text += fmt::format("{}{}", a > 0 ? ", " : "", low == high ? low : fmt::format("{}/{}", low, high));
  }
  return text;
}

void require_negatable(const char* call, const Boundary& boundary, CellType type) {
  if ((boundary.wall(0).negated || boundary.wall(1).negated) && !can_negate(type)) {
    fail("{}: a negated mirror needs integer, float or double cells, or complex ones, but the type is {}",
         call, to_string(type));
  }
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
