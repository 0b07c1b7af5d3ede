#include <selvage/geometry/boundary.hpp>

#include "geometry/seams.hpp"
#include "geometry/text.hpp"

namespace selvage {

using Kind = detail::Wall::Kind;

Boundary Boundary::periodic() { return Boundary({.kind = Kind::periodic}); }
Boundary Boundary::edge() { return Boundary({.kind = Kind::edge}); }
Boundary Boundary::symmetric() { return Boundary({.kind = Kind::symmetric}); }
Boundary Boundary::reflect() { return Boundary({.kind = Kind::reflect}); }
Boundary Boundary::open() { return Boundary({.kind = Kind::open}); }
Boundary Boundary::pole(Index axis) { return Boundary({.kind = Kind::pole, .about = axis}); }

Boundary Boundary::fold(Index axis, Pivot pivot) {
  return Boundary({.kind = Kind::fold, .pivot = pivot, .about = axis});
}

Boundary Boundary::seams(const std::vector<Seam>& list) {
  return Boundary({.kind = Kind::seams, .seams = detail::SeamList::of(list)});
}

Boundary Boundary::cubed_sphere() {
  return Boundary({.kind = Kind::seams, .seams = detail::SeamList::cubed_sphere()});
}

Boundary Boundary::sides(const Boundary& low, const Boundary& high) {
  Boundary result = low;
  result.walls_[1] = high.walls_[1];
  const bool low_wraps = result.walls_[0].kind == Kind::periodic;
  if (low_wraps != (result.walls_[1].kind == Kind::periodic)) {
    detail::fail("Boundary::sides: only the {} side is periodic; make both periodic, or neither",
                 low_wraps ? "low" : "high");
  }
  if (low_wraps && result.walls_[0].negated != result.walls_[1].negated)
    detail::fail("Boundary::sides: only one side of a periodic axis is negated; negate both, or neither");
  return result;
}

Boundary Boundary::negated() const {
  Boundary result = *this;
  for (detail::Wall& wall : result.walls_) {
    if (!detail::can_be_negated(wall)) {
      detail::fail(
          "Boundary::negated: only a mirror can be negated, not {}; call it on symmetric() or reflect(), or "
          "else on periodic(), fold() or pole()",
          detail::wall_text(wall));
    }
    wall.negated = !wall.negated;
  }
  return result;
}

std::string detail::wall_text(const Wall& wall) {
  constexpr const char* kinds[] = {"periodic", "constant", "edge", "symmetric",
                                   "reflect",  "open",     "fold", "pole"};
  if (wall.seams == SeamList::cubed_sphere()) return "cubed sphere";
  if (wall.seams != nullptr)
    return fmt::format("{} seams #{:08x}", wall.seams->seams.size(), wall.seams->digest >> 32);
  std::string text = fmt::format("{}{}", wall.negated ? "negated " : "", kinds[static_cast<int>(wall.kind)]);
  if (wall.kind == Kind::fold) text += fmt::format(" at {}", "ftu"[static_cast<int>(wall.pivot) % 3]);
  return is_fold(wall) ? fmt::format("{} about axis {}", text, counted(wall.about)) : text;
}

bool detail::has_sign(CellType type) { return type.kind != CellType::Kind::boolean && type.is_computable(); }

void detail::require_negatable(const char* call, const Wall& wall, CellType type) {
  if (wall.negated && !has_sign(type)) {
    fail("{}: a negated {} needs integer, float or double cells, or complex ones, but the type is {}", call,
         is_fold(wall)                 ? "seam"
         : wall.kind == Kind::periodic ? "wrap"
                                       : "mirror",
         to_string(type));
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
