#pragma once

#include <map>
#include <memory>
#include <selvage/exchange/field.hpp>
#include <selvage/exchange/grid.hpp>
#include <selvage/geometry/stencil.hpp>
#include <vector>

#include "base/recent.hpp"
#include "schedule/topology.hpp"

namespace selvage::detail {

class Averaging;
class Route;
struct Call;

/// What the handles to one halo, and its fields, share.
struct HaloState {
  /// A call on a list of fields, ready to run.
  struct Prepared {
    std::shared_ptr<Route> route;
    std::shared_ptr<Averaging> averaging;  ///< only for `Twins::average`
  };

  /// A list of fields that the ranks have checked together, with a route for each memory layout seen on this
  /// rank.
  struct Agreed {
    std::shared_ptr<const Call> call;
    Recent<Prepared> routes;
    bool on_device = false;  ///< whether all fields of all ranks lie on the device
  };

  /// Collective.
  HaloState(Grid on, const Stencil& stencil, const Boundaries& rules, const Widths& room,
            const Boundary& in_holes = Boundary::open());

  /// The schedules that fill the ghosts of a scalar, or of the components of a vector or a pair: one for each
  /// as the source.
  using Schedules = std::vector<std::shared_ptr<const Schedule>>;
  [[nodiscard]] const Schedules& schedules(const char* call, const std::vector<FieldPart>& parts,
                                           Turning turning);

  [[nodiscard]] bool fills_holes() const { return holes.kind == Wall::Kind::constant; }

  Grid grid;
  Boundaries boundaries;
  Index boundary_code = 0;
  Wall holes;
  std::vector<Box> offsets;
  PerAxis<Width> reach;
  PerAxis<Width> ghosts;
  Index id = 0;                 ///< never given to another halo of this process
  std::uint64_t signature = 0;  ///< the same on every rank
  std::string text;             ///< its stencil and grid, for errors

  // In view indices.
  Shape extents;
  Box owned;
  Box interior;
  std::vector<Box> rim;

  /// The exchanges whose first field has this halo. All ranks find, add and drop the same ones.
  Recent<Agreed> agreed;

  /// The extents of the latest views that have been exchanged.
  std::vector<ViewIndices> accepted;

 private:
  std::map<std::vector<Index>, Schedules> schedules_;
};

}  // namespace selvage::detail
