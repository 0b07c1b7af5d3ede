#include "bindings/c/arguments.hpp"
#include "halo/grid_state.hpp"

namespace selvage::detail::bindings {

static_assert(SELVAGE_MAX_RIM == 2 * max_axes);

namespace {

/// Converts C's widths. If all are 0, the result counts as not given.
Widths widths_of(const char* name, const selvage_widths& widths, int axes) {
  if (all_zero(widths.below) && all_zero(widths.above))
    return widths.all == 0 ? Widths() : Widths(widths.all);
  if (widths.all != 0) fail("`{}` has both `all` and single sides; give one or the other", name);
  std::vector<Width> list;
  for (int a = 0; a < max_axes; ++a) {
    if (a < axes) {
      list.emplace_back(widths.below[a], widths.above[a]);
    } else if (widths.below[a] != 0 || widths.above[a] != 0) {
      fail("`{}` has a width for axis {}, but the grid has {}", name, counted(a), axes_text(axes));
    }
  }
  return list;
}

Stencil stencil_of(const selvage_halo_options& options, int axes) {
  const Widths radius = widths_of("radius", options.radius, axes);
  if (options.stencil == SELVAGE_STAR || options.stencil == SELVAGE_BOX) {
    if (options.offset_count != 0) fail("there are offsets, so the stencil must be SELVAGE_OFFSETS");
    return (options.stencil == SELVAGE_STAR ? Stencil::star : Stencil::box)(radius.given() ? radius : 0);
  }
  if (options.stencil != SELVAGE_OFFSETS)
    fail("the stencil is {}; give SELVAGE_STAR, SELVAGE_BOX or SELVAGE_OFFSETS", options.stencil);
  if (radius.given()) fail("there is a radius, so the stencil must be SELVAGE_STAR or SELVAGE_BOX");
  if (options.offset_count < 0) fail("`offset_count` is {}; it must be 0 or more", options.offset_count);
  std::vector<Point> offsets;
  offsets.reserve(options.offset_count);
  for (Index i = 0; i < options.offset_count; ++i)
    offsets.emplace_back(std::span(given("offsets", options.offsets) + i * axes, axes));
  return Stencil::offsets(std::move(offsets));
}

}  // namespace

extern "C" {

selvage_status selvage_halo_create(selvage_grid grid, const selvage_halo_options* options,
                                   selvage_halo* halo) {
  clear(halo);
  return guarded(__func__, [&, call = __func__] {
    const Grid& on = grids().at(grid)->grid;
    std::optional<Stencil> stencil;
    Boundaries boundaries;
    Widths ghosts;
    Boundary holes;
    read_together(call, *on.state().context, [&] {
      given("halo", halo);
      require_zeroed("selvage_halo_options", *given("options", options));
      stencil = stencil_of(*options, on.axes());
      boundaries = boundaries_of(options->boundaries, Boundary::periodic(), on.axes());
      ghosts = widths_of("ghosts", options->ghosts, on.axes());
      holes = holes_of(options->holes);
    });
    *halo = halos().add(std::make_shared<HaloState>(on, *stencil, boundaries, ghosts, holes));
  });
}

selvage_status selvage_halo_destroy(selvage_halo* halo) {
  return guarded(__func__, [&] { halos().destroy(halo); });
}

selvage_status selvage_halo_extents(selvage_halo halo, int64_t* extents) {
  return guarded(__func__, [&] { std::ranges::copy(halos().at(halo)->extents, given("extents", extents)); });
}

selvage_status selvage_halo_owned(selvage_halo halo, selvage_box* owned) {
  return guarded(__func__, [&] { *given("owned", owned) = box_for_c(halos().at(halo)->owned); });
}

selvage_status selvage_halo_interior(selvage_halo halo, selvage_box* interior) {
  return guarded(__func__, [&] { *given("interior", interior) = box_for_c(halos().at(halo)->interior); });
}

selvage_status selvage_halo_rim(selvage_halo halo, selvage_box* boxes, int* count) {
  return guarded(__func__, [&] {
    const std::vector<Box>& rim = halos().at(halo)->rim;
    *given("count", count) = static_cast<int>(rim.size());
    std::ranges::transform(rim, given("boxes", boxes), box_for_c);
  });
}

}  // extern "C"

}  // namespace selvage::detail::bindings
