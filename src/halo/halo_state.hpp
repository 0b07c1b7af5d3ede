#pragma once

#include <map>
#include <memory>
#include <selvage/exchange/field.hpp>
#include <selvage/exchange/grid.hpp>
#include <selvage/geometry/stencil.hpp>
#include <vector>

#include "base/recent.hpp"
#include "schedule/schedule.hpp"

namespace selvage::detail {

class Route;
struct Call;

/// What the handles to one halo, and its fields, share.
struct HaloState {
  /// A list of fields that the ranks have checked together, with a route for each memory layout seen on this
  /// rank.
  struct Agreed {
    std::shared_ptr<const Call> call;
    Recent<std::shared_ptr<Route>> routes;
    bool on_device = false;  ///< whether all fields of all ranks lie on the device
  };

  /// Collective.
  HaloState(Grid on, const Stencil& stencil, const Boundaries& rules, const Widths& room);

  [[nodiscard]] std::shared_ptr<const Schedule> schedule(const Boundaries& rules, unsigned staggered);

  Grid grid;
  Boundaries boundaries;
  Index boundary_code = 0;
  std::vector<Box> offsets;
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
  std::map<std::pair<Index, unsigned>, std::shared_ptr<const Schedule>> schedules_;
};

}  // namespace selvage::detail
