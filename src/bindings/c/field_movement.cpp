#include "bindings/c/field_movement.hpp"

#include "base/arithmetic.hpp"
#include "bindings/c/owned_cells.hpp"
#include "exchange/collective.hpp"
#include "exchange/device_path.hpp"
#include "exchange/flight.hpp"
#include "geometry/text.hpp"
#include "halo/grid_state.hpp"
#include "halo/walls.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail::bindings {

namespace {

/// A movement that is ready to run on fields that are laid out in one way.
struct PreparedMovement {
  std::shared_ptr<const Call> call;
  std::shared_ptr<Route> route;
};

/// The bytes that a field is sure to cover: all of a packed one, or else one owned cell.
struct Covered {
  const std::byte* first;
  const std::byte* past;
  std::size_t field;
};

void require_apart(const char* call, std::span<const Field> fields) {
  static auto* const covered = new std::vector<Covered>;  // kept, so that repeating allocates nothing
  covered->clear();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const FieldReader field(fields[i]);
    const Cells& view = field.cells();
    if (field.halo().owned.empty() || product(view.extents) == 0) continue;
    const auto size = static_cast<Index>(view.type.size);
    const std::byte* first = view.data;
    const ViewIndices places = field.order();
    for (int v = 0; v < places.axes(); ++v) {
      if (places[v] < field.halo().owned.axes())
        first += field.halo().owned.lo[places[v]] * view.strides[v] * size;
    }
    const Index cells = is_packed(field, false) || is_packed(field, true) ? product(view.extents) : 1;
    covered->push_back({first, first + cells * size, i});
  }
  std::ranges::sort(*covered, std::less<>(), &Covered::first);
  const auto found = std::ranges::adjacent_find(
      *covered, [](const Covered& a, const Covered& b) { return std::less<>()(b.first, a.past); });
  if (found == covered->end()) return;
  const auto [earlier, later] = std::minmax(found[0].field, found[1].field);
  fail("{}: result {} overlaps {}; each result needs memory of its own", call, counted(later - 1),
       earlier == 0 ? "the source" : fmt::format("result {}", counted(earlier - 1)));
}

/// For each result, how it reads the source, and the shape that it has.
struct Reads {
  std::vector<std::vector<AxisMap>> maps;
  Shape shape;
};

Reads reads_of(const FieldMovement& movement, const Shape& shape) {
  const char* call = movement.call;
  Reads reads{{}, shape};
  if (movement.ranges) {
    for (const std::vector<Stride>& window :
         checked_windows(call, shape, *movement.ranges, movement.axis, movement.left, movement.right)) {
      reads.maps.emplace_back(window.begin(), window.end());
      reads.shape = shape_of(window);
    }
    return reads;
  }
  const int axis = checked_axis(call, movement.axis, shape.axes());
  reads.maps.assign(checked_result_count(call, movement.left, movement.right),
                    std::vector<AxisMap>(shape.size()));
  for (Index i = 0; i < std::ssize(reads.maps); ++i)
    reads.maps[i][axis] =
        AxisMap::shifted(shape[axis], movement.amount + movement.left - i, movement.boundary);
  return reads;
}

void require_result(const char* call, const FieldReader& source, const FieldReader& result,
                    std::size_t number, const Shape& shape) {
  require_same_context(call, source.halo().grid.state(), result.halo().grid.state());
  result.require_fit(call, number, true);
  if (result.cells().type != source.cells().type) {
    fail("{}: the source holds {}, but result {} holds {}", call, to_string(source.cells().type),
         counted(number), to_string(result.cells().type));
  }
  if (result.space() != source.space())
    fail("{}: of the source and result {}, only one is on the device", call, counted(number));
  if (array_shape(result) != shape) {
    fail("{}: result {} is {} in all, but the array given for it is {}", call, counted(number),
         shape_text(shape), shape_text(array_shape(result)));
  }
}

Transfer transfer_for(const FieldMovement& movement, std::span<const Field> fields) {
  const char* call = movement.call;
  const FieldReader source(fields.front());
  const Cells& view = source.cells();
  source.require_fit(call, 0, false);
  require_negatable(call, movement.boundary, view.type);
  const Decomposition split = array_split(source);
  Reads reads = reads_of(movement, split.shape());
  if (reads.maps.size() != fields.size() - 1)
    fail("{}: it has {} results, but {} arrays were given for them", call, reads.maps.size(),
         fields.size() - 1);

  const auto packed = [](const FieldReader& field) {
    return is_packed(field, false) || is_packed(field, true);
  };
  Transfer transfer{.schedule = {},
                    .type = view.type,
                    .space = source.space(),
                    .source = source.placement_by_view_axis(0),
                    .targets = {},
                    .column_major = std::abs(view.strides[0]) < std::abs(view.strides[split.axes() - 1]),
                    .whole = packed(source)};
  std::vector<Need> needs;
  for (std::size_t i = 0; i < reads.maps.size(); ++i) {
    const FieldReader result(fields[i + 1]);
    require_result(call, source, result, i, reads.shape);
    needs.push_back({array_split(result), std::move(reads.maps[i])});
    transfer.targets.push_back(result.placement_by_view_axis(static_cast<int>(i) + 1));
    transfer.whole = transfer.whole && packed(result);
  }
  transfer.schedule = std::make_shared<Schedule>(make_schedule(split, needs, source.halo().grid.rank()));
  return transfer;
}

/// All that the ranks must agree on, in words.
std::string movement_text(const FieldMovement& movement, std::span<const Field> fields) {
  const Shape shape = array_shape(FieldReader(fields.front()));
  std::string text = fmt::format("axis {} of {}, left {}, right {}, ",
                                 counted(checked_axis(movement.call, movement.axis, shape.axes())),
                                 shape_text(shape), movement.left, movement.right);
  text += movement.ranges ? "the ranges"
                          : fmt::format("by {}, {}", movement.amount, walls_text(movement.boundary, 1));
  for (const Range& range : movement.ranges.value_or(Ranges()))
    text += fmt::format(" {}:{}:{}", counted(range.start), range.end, range.step);
  std::string last;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const FieldReader field(fields[i]);
    std::string kind = field.kind_text() + (field.cells().on_device ? " on the device" : "");
    if (kind != last) text += fmt::format(", from array {} on {}", counted(i), kind);
    last = std::move(kind);
  }
  return text;
}

std::shared_ptr<PreparedMovement> prepare_anew(const FieldMovement& movement, std::span<const Field> fields) {
  Transfer transfer = transfer_for(movement, fields);
  std::uint64_t halos = 0;
  for (const Field& field : fields) halos = digest(Point{FieldReader(field).halo().signature}, halos);
  const auto call = Call::with_indices(movement.call, [&] { return movement_text(movement, fields); }, halos);
  return std::make_shared<PreparedMovement>(PreparedMovement{
      call, std::make_shared<Route>(movement.call, FieldReader(fields.front()).halo().grid.state().context,
                                    std::vector{std::move(transfer)}, static_cast<int>(fields.size()),
                                    call->digest)});
}

void append_arguments(const FieldMovement& movement, std::vector<Index>& key) {
  constexpr Index unlike_those_of_arrays = -1;
  key.insert(key.end(),
             {unlike_those_of_arrays, static_cast<Index>(std::hash<std::string_view>()(movement.call)),
              movement.axis, movement.left, movement.right, movement.amount, code_of(movement.boundary, 1),
              movement.ranges ? movement.ranges->axes() : -1});
  for (const Range& range : movement.ranges.value_or(Ranges()))
    key.insert(key.end(), {range.start, range.end, range.step});
}

/// The source's grid keeps it.
const PreparedMovement& prepare(const FieldMovement& movement, std::span<const Field> fields) {
  static auto* const key = new std::vector<Index>;
  key->clear();
  append_arguments(movement, *key);
  for (const Field& field : fields) {
    FieldReader(field).append_kind(*key);
    FieldReader(field).append_layout(*key);
  }
  GridState& grid = FieldReader(fields.front()).halo().grid.state();
  const GridState::Prepared* known = grid.prepared.find(*key);
  if (known == nullptr) known = &grid.prepared.add(*key, {prepare_anew(movement, fields), {}});
  return *static_cast<const PreparedMovement*>(known->plan.get());
}

}  // namespace

void move_fields(const FieldMovement& movement, std::span<const Field> fields) {
  const char* call = movement.call;
  const FieldReader source(fields.front());
  Context& context = *source.halo().grid.state().context;
  context.require_open(call);
  if (kernel_space(context, source.space()) == Space::device) open_device_path(call, context);

  Flight::Handle flight;
  begin_repeatable_call(context, call, [&](Variables& variables) -> const std::shared_ptr<const Call>& {
    const PreparedMovement& prepared = prepare(movement, fields);
    require_apart(call, fields);
    flight = Flight::of(prepared.route);
    const CellType type = source.cells().type;
    const int axis = checked_axis(call, movement.axis, source.cells().extents.axes());
    write_constants(call, movement.boundary, axis, type, flight->constants(0));
    const int side = movement.amount < 0 ? 0 : 1;
    if (movement.amount != 0 && movement.boundary.wall(side).kind == Wall::Kind::constant)
      variables.add(type, flight->constants(0) + (2 * axis + side) * type.size);
    return prepared.call;
  });
  for (std::size_t i = 0; i < fields.size(); ++i)
    flight->bind(static_cast<int>(i), FieldReader(fields[i]).cells().data);
  flight->run();
}

}  // namespace selvage::detail::bindings
