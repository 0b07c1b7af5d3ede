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

HaloState::HaloState(Grid on, const Stencil& stencil, const Boundaries& rules, const Widths& room,
                     const Boundary& in_holes)
    : grid(std::move(on)), boundaries(rules), holes(in_holes.wall(0)) {
  const GridState& state = grid.state();
  const int axes = grid.axes();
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
    require_seams_fit("Halo", boundaries, grid.shape(), reach);
    if ((holes.kind != Wall::Kind::open && !fills_holes()) || in_holes.wall(1).kind != holes.kind)
      fail("Halo: the holes are {}; give open() or a constant", walls_text(in_holes, 1));
    boundary_code = code_of(boundaries, axes);
    signature = state.decomposition.digest(0);
    for (const Box& offset : offsets) signature = digest(offset.hi, digest(offset.lo, signature));
    text = fmt::format("a stencil that reaches {} on {}", widths_text(reach), grid_text(state.decomposition));
    if (fills_holes()) text += ", with a constant in its holes";
    return Call::with_indices(
        "Halo", [&] { return fmt::format("{} with the boundaries {}", text, walls_text(boundaries, axes)); },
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
    // An exchange may write the row that a fold runs through.
    const Index first = state.owned.lo[a] == 0 && folds_through_cells(boundaries[a].wall(0)) ? 1 : 0;
    const Index last =
        state.owned.hi[a] == grid.shape()[a] && folds_through_cells(boundaries[a].wall(1)) ? 1 : 0;
    interior.lo.push_back(std::min(owned.lo[a] + reach[a].below + first, owned.hi[a]));
    interior.hi.push_back(std::max(owned.hi[a] - reach[a].above - last, interior.lo[a]));
  }
  rim = difference(owned, interior);
}

const HaloState::Schedules& HaloState::schedules(const char* call, const std::vector<FieldPart>& parts,
                                                 Turning turning) {
  std::vector<Index> key = {static_cast<Index>(turning)};
  for (const FieldPart& part : parts)
    key.insert(key.end(), {code_of(part.boundaries, grid.axes()), part.stagger.code()});
  Schedules& found = schedules_[key];
  if (!found.empty()) return found;
  const Decomposition& cells = grid.state().decomposition;
  const FieldPart& first = parts.front();
  // Where each axis is on its own, a map for each describes all reads.
  const bool is_separable =
      parts.size() == 1 && cells.is_regular() && !has_seams(first.boundaries, grid.axes());
  for (Schedule& schedule :
       is_separable
           ? std::vector{ghost_schedule(cells, offsets, first.boundaries, first.stagger.both, grid.rank())}
           : ghost_schedules(cells, offsets, *Topology::of(call, cells.shape(), parts, turning),
                             fills_holes(), grid.rank()))
    found.push_back(std::make_shared<Schedule>(std::move(schedule)));
  return found;
}

}  // namespace detail

Halo::Halo(const Grid& grid, const Stencil& stencil, const Boundaries& boundaries, const HaloOptions& options)
    : state_(std::make_shared<detail::HaloState>(grid, stencil, boundaries, options.ghosts, options.holes)) {}

const Grid& Halo::grid() const { return state_->grid; }
const Shape& Halo::extents() const { return state_->extents; }
Box Halo::owned() const { return state_->owned; }
Box Halo::interior() const { return state_->interior; }
const std::vector<Box>& Halo::rim() const { return state_->rim; }

bool Halo::has_accepted(const ViewIndices& extents) const {
  return std::find(state_->accepted.begin(), state_->accepted.end(), extents) != state_->accepted.end();
}

}  // namespace selvage
