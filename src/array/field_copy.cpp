// Between the owned cells of a caller's ghosted view and an Array.
#include <selvage/array/movement.hpp>

#include "array/call_text.hpp"
#include "exchange/collective.hpp"
#include "exchange/flight.hpp"
#include "geometry/text.hpp"
#include "halo/field_reader.hpp"
#include "halo/grid_state.hpp"
#include "schedule/ghosts.hpp"

namespace selvage::detail {

namespace {

constexpr const char* copy_call = "copy";

/// Who owns which of the field's points, with the view's axes. `shape` is the array's, which must match.
Decomposition points_of(const FieldReader& field, const Shape& shape) {
  const ViewIndices& extents = field.cells().extents;
  if (extents.axes() != shape.axes()) {
    fail("copy: the field has {}, but the array is {}; they need the same axes", axes_text(extents.axes()),
         shape_text(shape));
  }
  const GridState& grid = field.halo().grid.state();
  Decomposition points = grid.decomposition;
  std::vector<Decomposition::Axis> axes;
  for (const Index place : field.order()) {
    const std::size_t v = axes.size();
    const auto a = static_cast<int>(place);
    if (a >= grid.owned.axes()) {
      axes.push_back({.extent = grid.owned.empty() ? shape[v] : extents[v]});
      continue;
    }
    axes.push_back({.old = a});
    const bool wraps =
        field.boundaries()[a].wall(0).kind == Wall::Kind::periodic && shape[v] == points.shape()[a];
    if (is_staggered(field.staggered(), a) && !wraps)
      points = points.with_cuts(a, points.cuts(a).with_last_face());
  }
  points = points.rearranged(axes);
  if (points.shape() != shape) {
    fail("copy: without its ghosts the field is {}, but the array is {}; the two must be equal",
         shape_text(points.shape()), shape_text(shape));
  }
  return points;
}

std::shared_ptr<Route> make_route(const FieldReader& field, const AnyArray& array, bool to_array) {
  const GridState& grid = array.grid().state();
  require_same_context(copy_call, field.halo().grid.state(), grid);
  field.require_fit(copy_call, 0, !to_array);
  if (field.cells().type != array.type()) {
    fail("copy: the field holds {}, but the array {}; the two must be equal", to_string(field.cells().type),
         to_string(array.type()));
  }
  const Decomposition points = points_of(field, array.shape());
  const Placement in_field = field.placement_by_view_axis(0);
  const Placement in_array = Placement::dense(1, grid.owned, array.type().size);
  const Need need{to_array ? grid.decomposition : points, std::vector<AxisMap>(array.axes())};
  const Decomposition& source = to_array ? points : grid.decomposition;
  Transfer transfer{
      .schedule = std::make_shared<Schedule>(make_schedule(source, {&need, 1}, grid.context->rank())),
      .type = array.type(),
      .space = field.space(),
      .source = to_array ? in_field : in_array,
      .targets = {to_array ? in_array : in_field}};
  return std::make_shared<Route>(copy_call, grid.context, std::vector{std::move(transfer)}, 2,
                                 need.target.digest(source.digest(to_array ? 1 : 2)), Action::assign, false);
}

}  // namespace

void run_copy(const Field& field, const AnyArray& array, bool to_array) {
  const FieldReader reader(field);
  const Context& context = *array.grid().state().context;
  context.require_open(copy_call);
  std::shared_ptr<Route> route;
  begin_call(context.comm(), copy_call, [&] {
    route = make_route(reader, array, to_array);
    return Call::of(copy_call, fmt::format("{} {} a field", array_text(array), to_array ? "from" : "to"));
  });

  const auto fly = [&](const std::byte* cells) {
    const Flight::Handle flight = Flight::of(route);
    flight->bind(0, reader.cells().data);
    flight->bind(1, cells);
    flight->run();
  };
  if (reader.space() == default_space()) {
    fly(array.storage().data);
  } else if (to_array) {
    array.write_on_host(fly);
  } else {
    array.read_on_host(fly);
  }
}

}  // namespace selvage::detail
