#include "halo/transfers.hpp"

#include <cstring>
#include <limits>

#include "geometry/box_set.hpp"
#include "geometry/text.hpp"
#include "halo/grid_state.hpp"
#include "halo/walls.hpp"
#include "schedule/reads.hpp"

namespace selvage::detail {

namespace {

/// A scalar field, or the components of a vector or a pair.
struct Group {
  std::span<const Field> fields;
  int first_slot;

  [[nodiscard]] FieldReader operator[](std::size_t part) const { return FieldReader(fields[part]); }
  [[nodiscard]] Turning turning() const { return (*this)[0].turning(); }
};

Group group_at(const char* call, std::span<const Field> fields, int first) {
  const Turning turning = FieldReader(fields[first]).turning();
  int count = turning == Turning::scalar ? 1 : 0;
  for (; turning != Turning::scalar && first + count < std::ssize(fields); ++count) {
    const FieldReader next(fields[first + count]);
    if (next.turning() != turning || next.component() != count) break;
  }
  if (turning != Turning::scalar && count < 2) {
    fail(
        "{}: field {} is a component without its partners; list all of a vector or a pair together, in order",
        call, counted(first));
  }
  return {fields.subspan(first, count), first};
}

void require_alike(const char* call, const Group& group, std::span<const Transfer> transfers) {
  const FieldReader u = group[0];
  for (std::size_t part = 1; part < group.fields.size(); ++part) {
    const FieldReader v = group[part];
    const std::string name =
        fmt::format("{}: fields {} and {} are components of one {}, but", call, counted(group.first_slot),
                    counted(group.first_slot + static_cast<Index>(part)),
                    group.turning() == Turning::vector ? "vector" : "pair");
    if (u.cells().type != v.cells().type)
      fail("{} hold {} and {}; they need one type", name, to_string(u.cells().type),
           to_string(v.cells().type));
    if (&u.halo() != &v.halo()) fail("{} have different halos; make both with the same one", name);
    if (u.space() != v.space()) fail("{} only one is on the device", name);
    const ViewIndices& levels = transfers[0].extra;
    const ViewIndices& others = transfers[part].extra;
    if (u.halo().owned.empty() ? levels.axes() != others.axes() : levels != others) {
      fail("{} their axes beyond the grid's are {} and {} long; they must be alike", name, shape_text(levels),
           shape_text(others));
    }
  }
  if (group.turning() == Turning::vector && !has_sign(u.cells().type))
    fail("{}: a vector's components change sign, which cells of type {} cannot; use a pair", call,
         to_string(u.cells().type));
}

void require_floating(const Request& request, CellType type) {
  if (request.task == HaloTask::poison && !type.rounds())
    fail("{}: cells of type {} have no NaN; give floating or complex ones", request.call, to_string(type));
  if (request.task == HaloTask::average && !(type.rounds() && type.is_computable())) {
    fail(
        "{}: an average needs float or double cells, or complex ones, but the type is {}; let the first twin "
        "win",
        request.call, to_string(type));
  }
}

/// Fills all of a view but its owned points.
Schedule poison_schedule(const FieldReader& field) {
  const HaloState& halo = field.halo();
  const Box shard = halo.grid.owned();
  Schedule schedule;
  if (shard.empty()) return schedule;
  Box view = field.part().held(shard);
  for (int a = 0; a < view.axes(); ++a) {
    view.lo[a] -= halo.ghosts[a].below;
    view.hi[a] += halo.ghosts[a].above;
  }
  for (const Box& ghosts : difference(view, field.part().owned(halo.grid.shape(), shard)))
    schedule.local.emplace_back(same_cells(ghosts)).constant = hole_constant;
  return schedule;
}

/// Gives the group's transfers their schedules and their targets.
void schedule_group(const Request& request, const Group& group, std::span<Transfer> transfers,
                    Averaging* averaging) {
  HaloState& halo = group[0].halo();
  std::vector<FieldPart> parts;
  std::vector<Placement> targets;
  for (std::size_t part = 0; part < transfers.size(); ++part) {
    parts.push_back(group[part].part());
    targets.push_back(transfers[part].source);
    require_seams_fit(request.call, parts.back().boundaries, halo.grid.shape(), halo.reach);
  }
  HaloState::Schedules schedules;
  if (request.task == HaloTask::exchange) {
    schedules = halo.schedules(request.call, parts, group.turning());
  } else {
    TwinSchedules twins =
        twin_schedules(*Topology::of(request.call, halo.grid.shape(), parts, group.turning()),
                       halo.grid.state().decomposition, request.task == HaloTask::average, halo.grid.rank());
    for (Schedule& schedule : twins.schedules)
      schedules.push_back(std::make_shared<Schedule>(std::move(schedule)));
    for (const Mean& mean : twins.means) {
      for (const Placement& value : averaging->add(transfers[mean.part], mean)) targets.push_back(value);
    }
  }
  for (std::size_t part = 0; part < transfers.size(); ++part) {
    transfers[part].schedule = schedules[part];
    transfers[part].targets = targets;
  }
}

template <class T>
void write_signalling_nans(CellType type, std::byte* cell) {
  static constexpr T nan = std::numeric_limits<T>::signaling_NaN();
  if (part_of(type).size != sizeof(T)) return;
  for (std::size_t at = 0; at < type.size; at += sizeof(T)) std::memcpy(cell + at, &nan, sizeof(T));
}

}  // namespace

std::vector<Transfer> transfers_of(const Request& request, std::span<const Field> fields,
                                   Averaging* averaging) {
  std::vector<Transfer> transfers;
  for (const Field& item : fields) {
    const FieldReader field(item);
    require_floating(request, field.cells().type);
    transfers.push_back(field.transfer(static_cast<int>(transfers.size())));
    if (request.task == HaloTask::poison)
      transfers.back().schedule = std::make_shared<Schedule>(poison_schedule(field));
  }
  for (int first = 0; first < std::ssize(fields) && request.task != HaloTask::poison;) {
    const Group group = group_at(request.call, fields, first);
    const std::span<Transfer> own = std::span(transfers).subspan(first, group.fields.size());
    require_alike(request.call, group, own);
    schedule_group(request, group, own, averaging);
    first += static_cast<int>(own.size());
  }
  return transfers;
}

void write_task_constants(const Request& request, const FieldReader& field, std::byte* constants) {
  const CellType type = field.cells().type;
  std::byte* const hole = constants + hole_constant * type.size;
  if (request.task == HaloTask::poison) {
    write_signalling_nans<float>(type, hole);
    write_signalling_nans<double>(type, hole);
    write_signalling_nans<long double>(type, hole);
  } else if (request.task == HaloTask::exchange) {
    if (field.halo().fills_holes()) field.halo().holes.value.write(request.call, type, hole);
    for (int a = 0; a < field.halo().extents.axes() && field.boundary_code() != 0; ++a)
      write_constants(request.call, field.boundaries()[a], a, type, constants);
  }
}

}  // namespace selvage::detail
