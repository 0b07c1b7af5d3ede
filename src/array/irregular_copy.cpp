#include "array/irregular_copy.hpp"

#include <algorithm>

#include "array/overlap.hpp"
#include "exchange/collective.hpp"
#include "exchange/device_path.hpp"
#include "exchange/flight.hpp"
#include "geometry/text.hpp"
#include "schedule/reads.hpp"

namespace selvage::detail {

namespace {

struct IrregularCopy {
  std::shared_ptr<const Call> call;
  std::shared_ptr<Route> route;
};

/// Null if holes are left as they are.
const Scalar* hole_value(const Borrowed& from) {
  if (from.field() == nullptr) return nullptr;
  const HaloState& halo = FieldReader(*from.field()).halo();
  return halo.fills_holes() ? &halo.holes.value : nullptr;
}

Placement placement_of(const Borrowed& cells, int slot, const Box& shard) {
  return {{slot, 0}, shard.lo, ViewIndices(cells.strides())};
}

/// `space` is where both lie when it runs.
IrregularCopy plan_copy(const char* call, const Borrowed& from, const Borrowed& to, Space space) {
  require_same_context(call, from.grid(), to.grid());
  if (from.type() != to.type())
    fail("{}: the source holds {}, but the result holds {}", call, to_string(from.type()),
         to_string(to.type()));
  if (from.field() != nullptr) FieldReader(*from.field()).require_fit(call, 0, false);
  if (to.field() != nullptr) FieldReader(*to.field()).require_fit(call, 0, true);
  if (to.field() != nullptr && to.space() != space)
    fail("{}: of the source and the result, only one is on the device", call);

  const Borrowed& fixed = to.array() != nullptr ? to : from;
  const Shape shape =
      fixed.array() != nullptr ? fixed.array()->shape() : array_shape(FieldReader(*fixed.field()));
  const Decomposition source = from.split(&shape);
  const Decomposition target = to.split(&shape);
  if (source.shape() != target.shape()) {
    fail("{}: the source is {}, but the result is {}, counting the owned cells of all ranks and the holes",
         call, shape_text(source.shape()), shape_text(target.shape()));
  }
  const std::shared_ptr<Context>& context = from.grid().context;
  const int rank = context->rank();
  const Reads reads{target, [](const Box& shard) { return std::vector{same_cells(shard)}; },
                    Point::filled(shape.axes(), 0), hole_value(from) != nullptr};
  Transfer transfer{std::make_shared<Schedule>(make_schedules({&source, 1}, reads, rank).front()),
                    from.type(),
                    space,
                    placement_of(from, 0, source.shard(rank)),
                    {placement_of(to, 1, target.shard(rank))}};
  const std::shared_ptr<const Call> entry = Call::of(
      call,
      fmt::format("{} cells of {} into {}", to_string(from.type()), grid_text(source), grid_text(target)),
      target.digest(source.digest(0)));
  return {entry, std::make_shared<Route>(call, context, std::vector{transfer}, 2, entry->digest,
                                         Action::assign, false)};
}

}  // namespace

void copy_between_any_grids(const char* call, const Borrowed& from, const Borrowed& to) {
  GridState& grid = from.grid();
  grid.context->require_open(call);
  const Space space = (from.field() != nullptr ? from : to).space();
  Flight::Handle flight;
  // A view may be wrong on one rank alone, so the ranks compare every call.
  begin_call(grid.context->comm(), call, [&] {
    std::vector<Index> key = {-1};  // no eager operation has this kind
    for (const Borrowed* cells : {&from, &to}) {
      key.insert(key.end(), {static_cast<Index>(cells->type().size), static_cast<Index>(cells->type().kind)});
      cells->append_key(key);
    }
    const GridState::Prepared* known = grid.prepared.find(key);
    if (known == nullptr)
      known =
          &grid.prepared.add(key, {std::make_shared<IrregularCopy>(plan_copy(call, from, to, space)), {}});
    if (overlap(from.cells(), to.cells()))
      fail("{}: the result overlaps the source; it needs memory of its own", call);
    const auto& plan = *static_cast<const IrregularCopy*>(known->plan.get());
    flight = Flight::of(plan.route);
    if (const Scalar* value = hole_value(from))
      value->write(call, from.type(), flight->constants(0) + hole_constant * from.type().size);
    return plan.call;
  });

  const auto run_with = [&](const std::byte* source, const std::byte* target) {
    flight->bind(0, source);
    flight->bind(1, target);
    flight->run();
  };
  if (from.space() == to.space()) return run_with(from.data(), to.data());
  if (from.array() != nullptr)
    return from.array()->read_on_host([&](const std::byte* cells) { run_with(cells, to.data()); });
  to.array()->write_on_host([&](std::byte* cells) {
    to.array()->read_on_host([&](const std::byte* old) { std::copy_n(old, to.array()->bytes(), cells); });
    run_with(from.data(), cells);
  });
}

}  // namespace selvage::detail
