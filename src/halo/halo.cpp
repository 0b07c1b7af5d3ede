#include <selvage/exchange/halo.hpp>

#include "base/arithmetic.hpp"
#include "exchange/collective.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"
#include "halo/grid_state.hpp"
#include "halo/halo_state.hpp"
#include "halo/walls.hpp"
#include "schedule/ghosts.hpp"

namespace selvage {

namespace detail {

namespace {

Shape padded(const Box& shard, const PerAxis<Width>& widths) {
  Shape extents = shard.shape();
  for (int a = 0; a < shard.axes(); ++a) extents[a] += widths[a].below + widths[a].above;
  return extents;
}

/// Throws unless the ghosts alone could fit in a node's memory, at a byte each.
void require_room(const GridState& grid, const PerAxis<Width>& ghosts) {
  const Shape extents = padded(grid.owned, ghosts);
  double cells = 1;
  for (const Index extent : extents) cells *= static_cast<double>(extent);
  cells -= static_cast<double>(grid.owned.size());
  if (grid.owned.empty() || cells <= grid.context->memory().node) return;
  fail(
      "Halo: with ghosts of {} the views of rank {} would be {}, which is at least {}, but a node can have "
      "{}; use a smaller stencil",
      widths_text(ghosts), grid.context->rank(), shape_text(extents), bytes_text(cells),
      bytes_text(grid.context->memory().node));
}

}  // namespace

HaloState::HaloState(Grid on, const Stencil& stencil, const Boundaries& rules, const Widths& room)
    : grid(std::move(on)), boundaries(rules) {
  const GridState& state = grid.state();
  const int axes = grid.axes();
  PerAxis<Width> reach;
  state.context->require_open("Halo");
  const auto prepare = [&] {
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
    require_room(state, ghosts);
    boundary_code = code_of(boundaries, axes);
    signature = state.decomposition.digest(0);
    for (const Box& offset : offsets) signature = digest(offset.hi, digest(offset.lo, signature));
    text = fmt::format("a stencil that reaches {} on {}", widths_text(reach), grid_text(state.decomposition));
    return Call::of("Halo", fmt::format("{} with the boundaries {}", text, walls_text(boundaries, axes)),
                    signature);
  };
  begin_call(state.context->comm(), "Halo", prepare, [&] {
    std::vector<std::string> lines;
    lines.reserve(offsets.size());
    for (const Box& offset : offsets) {
      Point last = offset.hi;
      for (Index& step : last) --step;
      lines.push_back(fmt::format("the offsets {} to {}", point_text(offset.lo), point_text(last)));
    }
    return lines;
  });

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

std::shared_ptr<const Schedule> HaloState::schedule(const Boundaries& rules, unsigned staggered) {
  std::shared_ptr<const Schedule>& found = schedules_[{code_of(rules, grid.axes()), staggered}];
  if (!found) {
    found = std::make_shared<Schedule>(
        ghost_schedule(grid.state().decomposition, offsets, rules, staggered, grid.rank()));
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
