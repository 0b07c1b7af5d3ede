#include <selvage/geometry/boundary.hpp>

#include "geometry/text.hpp"

namespace selvage {

using Kind = detail::Wall::Kind;

Boundary Boundary::periodic() { return Boundary({.kind = Kind::periodic}); }
Boundary Boundary::edge() { return Boundary({.kind = Kind::edge}); }
Boundary Boundary::symmetric() { return Boundary({.kind = Kind::symmetric}); }
Boundary Boundary::reflect() { return Boundary({.kind = Kind::reflect}); }
Boundary Boundary::open() { return Boundary({.kind = Kind::open}); }

Boundary Boundary::sides(const Boundary& low, const Boundary& high) {
  Boundary result = low;
  result.walls_[1] = high.walls_[1];
  const bool low_wraps = result.walls_[0].kind == Kind::periodic;
  if (low_wraps != (result.walls_[1].kind == Kind::periodic)) {
    detail::fail("Boundary::sides: only the {} side is periodic; make both periodic, or neither",
                 low_wraps ? "low" : "high");
  }
  return result;
}

Boundary Boundary::negated() const {
  Boundary result = *this;
  for (detail::Wall& wall : result.walls_) {
    if (wall.kind != Kind::symmetric && wall.kind != Kind::reflect) {
      detail::fail(
          "Boundary::negated: only a mirror can be negated, not {}; call it on symmetric() or reflect()",
          detail::wall_text(wall));
    }
    wall.negated = !wall.negated;
  }
  return result;
}

std::string detail::wall_text(const Wall& wall) {
  constexpr const char* kinds[] = {"periodic", "constant", "edge", "symmetric", "reflect", "open"};
  return fmt::format("{}{}", wall.negated ? "negated " : "", kinds[static_cast<int>(wall.kind)]);
}

void detail::require_negatable(const char* call, const Wall& wall, CellType type) {
  if (wall.negated && (type.kind == CellType::Kind::boolean || !type.is_computable())) {
    fail("{}: a negated mirror needs integer, float or double cells, or complex ones, but the type is {}",
         call, to_string(type));
  }
}

void Boundaries::require_axes(const char* call, int axes) const {
  if (!uniform_ && list_.axes() != axes) {
    detail::fail(
        "{}: the list of boundaries is for {}, but the grid has {}; give one per axis, or one for all", call,
        detail::axes_text(list_.axes()), detail::axes_text(axes));
  }
}

}  // namespace selvage
