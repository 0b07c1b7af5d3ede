// The boundaries that take arguments. A selvage_boundary has no members for those, so they go in its `type`.
#include "base/arithmetic.hpp"
#include "bindings/c/arguments.hpp"

namespace selvage::detail::bindings {

namespace {

/// The distinct lists that `selvage_seams` has been given. A boundary's `type` counts them from 1.
std::vector<Boundary>& seam_lists() {
  static auto* const lists = new std::vector<Boundary>;
  return *lists;
}

/// A fold's `type` is its axis times this, plus its pivot or else 0.
constexpr int pivot_codes = 4;

selvage_boundary turning_about(int kind, int axis, int pivot) {
  constexpr int farthest = 1 << 20;
  const bool is_pivot = pivot >= SELVAGE_PIVOT_F && pivot <= SELVAGE_PIVOT_U;
  return {kind, 0, 0, nullptr, std::clamp(axis, -farthest, farthest) * pivot_codes + (is_pivot ? pivot : 0)};
}

Seam seam_from(const selvage_seam& given) {
  const auto side = [](const selvage_side& c) {
    return Seam::Side{c.block, c.axis, c.high != 0 ? Seam::high : Seam::low};
  };
  if (given.axis_count < 0 || given.axis_count > max_axes) fail("`axis_count` is out of range");
  Seam seam{side(given.first), side(given.second), {}, std::span(given.axes).first(given.axis_count)};
  for (int a = 0; a < max_axes; ++a) {
    if (given.reversed[a] != 0) seam.reversed.push_back(a);
  }
  return seam;
}

}  // namespace

Boundary seam_boundary_of(const selvage_boundary& boundary) {
  if (boundary.kind == SELVAGE_CUBED_SPHERE) return Boundary::cubed_sphere();
  if (boundary.kind == SELVAGE_SEAMS) {
    if (boundary.type >= 1 && boundary.type <= std::ssize(seam_lists()))
      return seam_lists()[boundary.type - 1];
    fail(
        "a boundary has no seams; make it with selvage_seams, from a list that is not null, in which no seam "
        "has "
        "more than {}",
        axes_text(max_axes));
  }
  const Index axis = floor_div(boundary.type, pivot_codes);
  const Index pivot = modulo(boundary.type, pivot_codes);
  if (axis < 0 && first_index() == 1)
    fail("a fold or a pole turns about axis {}; they count from 1", counted(axis));
  if (boundary.kind == SELVAGE_POLE) return Boundary::pole(axis);
  if (pivot == 0) fail("a fold has no pivot; make it with selvage_fold, and one such as SELVAGE_PIVOT_T");
  return Boundary::fold(axis, static_cast<Pivot>(pivot - SELVAGE_PIVOT_F));
}

extern "C" {

selvage_boundary selvage_fold(int axis, int pivot) { return turning_about(SELVAGE_FOLD, axis, pivot); }
selvage_boundary selvage_pole(int axis) { return turning_about(SELVAGE_POLE, axis, 0); }

selvage_boundary selvage_seams(const selvage_seam* seams, int count) {
  selvage_boundary boundary = {SELVAGE_SEAMS, 0, 0, nullptr, 0};
  // A mistake leaves a boundary that is refused where it is used, since all ranks hear of it there.
  guarded(__func__, [&] {
    if (count < 0) fail("the number of seams is {}", count);
    std::vector<Seam> list;
    list.reserve(count);
    for (int i = 0; i < count; ++i) list.push_back(seam_from(given("seams", seams)[i]));
    const Boundary glued = Boundary::seams(list);
    std::vector<Boundary>& known = seam_lists();
    auto found = std::ranges::find(known, glued.wall(0).seams,
                                   [](const Boundary& some) { return some.wall(0).seams; });
    if (found == known.end()) found = known.insert(found, glued);
    boundary.type = static_cast<selvage_type>(found - known.begin()) + 1;
  });
  return boundary;
}

}  // extern "C"

}  // namespace selvage::detail::bindings
