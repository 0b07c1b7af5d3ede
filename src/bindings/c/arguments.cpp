#include "bindings/c/arguments.hpp"

#include "base/cell_types.hpp"
#include "bindings/c/fortran_hooks.hpp"
#include "geometry/seams.hpp"
#include "halo/field_reader.hpp"

namespace selvage::detail::bindings {

static_assert(SELVAGE_MAX_AXES == max_axes && SELVAGE_MAX_FIELD_AXES == max_view_axes);

namespace {

/// None for a number that names no type.
std::optional<CellType> cell_type_named(selvage_type type) {
  using Kind = CellType::Kind;
  static_assert(number_types.size() == SELVAGE_COMPLEX128 &&
                number_types[SELVAGE_FLOAT64 - 1] == cell_type_of<double>());
  if (type < 0) return CellType{static_cast<std::size_t>(-Index{type})};
  if (is_logical(type)) return CellType{static_cast<std::size_t>(type - logical_types), Kind::signed_integer};
  if (type == 0 || type > SELVAGE_COMPLEX128) return std::nullopt;
  return number_types[type - 1];
}

Boundary constant_of(const selvage_boundary& boundary) {
  Boundary result = Boundary::constant(boundary.value);
  if (boundary.cell == nullptr) return result;
  const std::optional<CellType> type = cell_type_named(boundary.type);
  if (!type) fail("a constant's cell has the type {}; give one such as SELVAGE_INT64", boundary.type);
  // Boundary::constant needs the type when it is compiled.
  for (int side = 0; side < 2; ++side) const_cast<Wall&>(result.wall(side)).value = {*type, boundary.cell};
  return result;
}

Boundary unsigned_boundary_of(const selvage_boundary& boundary) {
  switch (boundary.kind) {
    case SELVAGE_PERIODIC: return Boundary::periodic();
    case SELVAGE_CONSTANT: return constant_of(boundary);
    case SELVAGE_EDGE: return Boundary::edge();
    case SELVAGE_SYMMETRIC: return Boundary::symmetric();
    case SELVAGE_REFLECT: return Boundary::reflect();
    case SELVAGE_OPEN: return Boundary::open();
    case SELVAGE_CUBED_SPHERE:
    case SELVAGE_FOLD:
    case SELVAGE_POLE:
    case SELVAGE_SEAMS: return seam_boundary_of(boundary);
    default: fail("a boundary has the kind {}; give one such as SELVAGE_PERIODIC", boundary.kind);
  }
}

/// A value or a sign with no kind is a mistake, and must not pass for a side that was left out.
bool is_given(const selvage_boundary& side) {
  return side.kind != 0 || side.negated != 0 || side.value != 0 || side.cell != nullptr;
}

const SharedHalo* halo_in(const selvage_field& field) {
  return field.halo != nullptr ? halos().find(field.halo) : grids().find(field.grid);
}

ViewIndices packed_strides(const ViewIndices& extents, bool column_major) {
  ViewIndices strides = extents;
  std::uint64_t cells = 1;  // wraps for extents so wrong that the exchange refuses them
  for (int i = 0; i < extents.axes(); ++i) {
    const int a = column_major ? i : extents.axes() - 1 - i;
    strides[a] = static_cast<Index>(cells);
    cells *= static_cast<std::uint64_t>(extents[a]);
  }
  return strides;
}

/// `name()` gives the field's name for errors.
Cells cells_in(const selvage_field& field, const HaloState& halo, const auto& name) {
  const std::optional<CellType> type = cell_type_named(field.type);
  if (!type)
    fail("{} has the type {}; give one such as SELVAGE_FLOAT64, or SELVAGE_BYTES(size)", name(), field.type);
  if (field.on_device != 0 && default_space() == Space::host)
    fail("{} is on a device, but this Selvage was built with a Kokkos that has no GPU", name());
  if (field.axes < 0 || field.axes > max_view_axes)
    fail("{} has {}; the limit is {}", name(), axes_text(field.axes), max_view_axes);
  ViewIndices extents = std::span(field.extents).first(field.axes);
  if (field.axes == 0) {
    if (!all_zero(field.extents) || !all_zero(field.grid_axes))
      fail("{} has `extents` or `grid_axes`, so it needs `axes` too", name());
    for (int a = 0; a < halo.extents.axes(); ++a)
      extents.push_back(halo.extents[a] + (field.staggered[a] != 0 ? 1 : 0));
  }
  return {.data = static_cast<std::byte*>(field.data),
          .type = *type,
          .extents = extents,
          .strides = all_zero(field.strides) ? packed_strides(extents, field.column_major != 0)
                                             : ViewIndices(std::span(field.strides).first(extents.size())),
          .on_device = field.on_device != 0};
}

}  // namespace

selvage_box box_for_c(const Box& box) {
  selvage_box result = {};
  result.axes = box.axes();
  std::ranges::copy(box.lo, result.lo);
  std::ranges::copy(box.hi, result.hi);
  return result;
}

Boundary boundary_of(const selvage_boundary& boundary) {
  Boundary plain = unsigned_boundary_of(boundary);
  if (boundary.negated == 0) return plain;
  if (!can_be_negated(plain.wall(0)))
    fail("a boundary is negated {}, but only symmetric and reflect can be, or a wrap, fold or pole",
         wall_text(plain.wall(0)));
  return plain.negated();
}

Boundary holes_of(const selvage_boundary& holes) {
  return is_given(holes) ? boundary_of(holes) : Boundary::open();
}

Boundaries boundaries_of(const selvage_boundaries& boundaries, const Boundaries& others, int axes) {
  thread_local std::vector<Boundary> list;  // kept, so that repeating an exchange allocates nothing
  list.clear();
  for (int a = 0; a < max_axes; ++a) {
    const auto side = [&](const selvage_boundary& own) {
      return is_given(own)              ? boundary_of(own)
             : is_given(boundaries.all) ? boundary_of(boundaries.all)
                                        : others[a];
    };
    if (a < axes) {
      list.push_back(Boundary::sides(side(boundaries.low[a]), side(boundaries.high[a])));
    } else if (is_given(boundaries.low[a]) || is_given(boundaries.high[a])) {
      fail("there is a boundary for axis {}, but the grid has {}", counted(a), axes_text(axes));
    }
  }
  return list;
}

Ranges ranges_of(const selvage_range* ranges, const Shape& shape) {
  Ranges result;
  for (int a = 0; a < shape.axes() && ranges != nullptr; ++a) {
    const selvage_range& range = ranges[a];
    const bool is_left_out = range.step == 0 && first_index() == 0;  // Fortran has a default of its own
    result.push_back(
        {range.start, range.end == SELVAGE_END ? shape[a] : range.end, is_left_out ? 1 : range.step});
  }
  return result;
}

bool is_logical(selvage_type type) {
  return type == logical_types + 2 || type == logical_types + 4 || type == logical_types + 8;
}

void require_logical(const Boundary& boundary) {
  for (int side = 0; side < 2; ++side) {
    const Wall& wall = boundary.wall(side);
    require_negatable("logical", wall, cell_type_of<bool>());
    std::byte cell{};
    if (wall.kind == Wall::Kind::constant) wall.value.write("logical", cell_type_of<bool>(), &cell);
  }
}

SharedHalo first_halo_in(const selvage_field* fields, int count) {
  for (int i = 0; i < count && fields != nullptr; ++i) {
    if (const SharedHalo* halo = halo_in(fields[i])) return *halo;
  }
  return nullptr;
}

void refuse_without_halo(const selvage_field* fields, int count) {
  throw StatusError(SELVAGE_ERROR_HANDLE, fields == nullptr ? "the fields are a null pointer"
                                          : count < 0
                                              ? fmt::format("the number of fields is {}", count)
                                              : "the halo or grid has not been created, or was destroyed");
}

Field field_of(const selvage_field& field, const std::string& label, int position) {
  const auto name = [&] {
    return label.empty() ? fmt::format("field {}", counted(position)) : "view " + in_quotes(label);
  };
  require_zeroed("selvage_field", field);
  if (field.halo != nullptr && field.grid != nullptr)
    fail("{} has both a halo and a grid; give the halo if it has ghosts, or else the grid", name());
  const SharedHalo* found = halo_in(field);
  if (found == nullptr) fail("{} has no halo or grid, or one that was destroyed", name());
  const HaloState& halo = **found;
  const int axes = halo.extents.axes();
  Field result = FieldReader::make(*found, cells_in(field, halo, name), label);
  if (!all_zero(field.grid_axes)) result = result.axes(Point(std::span(field.grid_axes).first(axes)));
  for (int a = 0; a < max_axes; ++a) {
    if (field.staggered[a] != 0) result = result.staggered(a);
    if (field.shifted[a] != 0) result = result.shifted(a, field.shifted[a]);
  }
  if (field.turning != 0 || field.component != 0) {
    if ((field.turning != SELVAGE_VECTOR && field.turning != SELVAGE_PAIR) || field.component < 0 ||
        field.component > 2) {
      fail("{} has `turning` {} and `component` {}; give SELVAGE_VECTOR or SELVAGE_PAIR, and 0, 1 or 2",
           name(), field.turning, field.component);
    }
    if (field.turning == SELVAGE_VECTOR && is_logical(field.type))
      fail("{} holds logicals, which cannot change sign as a vector's components do; use a pair", name());
    result = FieldReader::component(result, static_cast<Turning>(field.turning), field.component);
  }
  if (is_logical(field.type) && halo.fills_holes()) {
    std::byte cell{};
    halo.holes.value.write("logical", cell_type_of<bool>(), &cell);
  }
  if (field.boundaries != nullptr)
    result = result.boundary(boundaries_of(*field.boundaries, halo.boundaries, axes));
  for (int a = 0; a < axes && is_logical(field.type); ++a)
    require_logical(FieldReader(result).boundaries()[a]);
  return result;
}

}  // namespace selvage::detail::bindings
