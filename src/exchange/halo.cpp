#include <selvage/exchange/halo.hpp>

#include "exchange/collective.hpp"
#include "exchange/grid_state.hpp"
#include "exchange/halo_state.hpp"
#include "exchange/walls.hpp"
#include "geometry/arithmetic.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"
#include "schedule/ghosts.hpp"

namespace selvage {

namespace detail {

namespace {

Shape padded(const Box& shard, const PerAxis<Width>& widths) {
  Shape extents = shard.shape();
  for (int a = 0; a < shard.axes(); ++a) extents[a] += widths[a].below + widths[a].above;
  return extents;
}

}  // namespace

HaloState::HaloState(Grid on, const Stencil& stencil, const Boundaries& walls, const Widths& room)
    : grid(std::move(on)), boundaries(walls) {
  const GridState& state = grid.state();
  const int axes = grid.axes();
  PerAxis<Width> reach;
  state.context->require_open("Halo");
  collectively(state.context->comm(), [&] {
    boundaries.require_axes("Halo", axes);
    offsets = stencil.boxes("Halo", axes);
    reach = reach_of(offsets, axes);
    ghosts = room.given() ? room.on_axes("Halo", ".ghosts", axes) : reach;
    for (int a = 0; a < axes; ++a) {
      if (ghosts[a].below >= reach[a].below && ghosts[a].above >= reach[a].above) continue;
      fail(
          "Halo: the ghosts are {}, but the stencil reaches {}; rank {} owns {}, so its views must be at "
          "least {}",
          widths_text(ghosts), widths_text(reach), grid.rank(), shape_text(state.owned.shape()),
          shape_text(padded(state.owned, reach)));
    }
  });
  boundary_code = code_of(boundaries, axes);
  signature = state.decomposition.digest(0);
  for (const Box& offset : offsets) signature = digest(offset.hi, digest(offset.lo, signature));
  require_agreement(
      state.context->comm(), "Halo",
      fmt::format("a stencil that reaches {} (digest {:08x}) on a {} grid with the boundaries {}",
                  widths_text(reach), signature >> 32, shape_text(grid.shape()),
                  walls_text(boundaries, axes)));

  static Index made = 0;
  id = ++made;
  extents = padded(state.owned, ghosts);
  for (int a = 0; a < axes; ++a) {
    owned.lo.push_back(ghosts[a].below);
    owned.hi.push_back(ghosts[a].below + state.owned.extent(a));
    interior.lo.push_back(std::min(owned.lo[a] + reach[a].below, owned.hi[a]));
    interior.hi.push_back(std::max(owned.hi[a] - reach[a].above, interior.lo[a]));
  }
  rim = difference(owned, interior);
}

std::shared_ptr<const Schedule> HaloState::schedule(const Boundaries& walls, unsigned staggered) {
  std::shared_ptr<const Schedule>& found = schedules_[{code_of(walls, grid.axes()), staggered}];
  if (!found) {
    found = std::make_shared<Schedule>(
        ghost_schedule(grid.state().decomposition, offsets, walls, staggered, grid.rank()));
  }
  return found;
}

}  // namespace detail

Halo::Halo(const Grid& grid, const Stencil& stencil, const Boundaries& boundaries, const HaloOptions& options)
    : state_(std::make_shared<detail::HaloState>(grid, stencil, boundaries, options.ghosts)) {}

const Grid& Halo::grid() const { return state_->grid; }
const Shape& Halo::extents() const { return state_->extents; }
Box Halo::owned() const { return state_->owned; }
Box Halo::interior() const { return state_->interior; }
const std::vector<Box>& Halo::rim() const { return state_->rim; }

bool Halo::has_accepted(const ViewIndices& extents) const {
  return std::find(state_->accepted.begin(), state_->accepted.end(), extents) != state_->accepted.end();
}

}  // namespace selvage
