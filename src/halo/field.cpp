#include <algorithm>
#include <cstdlib>

#include "geometry/text.hpp"
#include "halo/field_reader.hpp"
#include "halo/grid_state.hpp"
#include "halo/walls.hpp"
#include "schedule/ghosts.hpp"

namespace selvage {

namespace {

void require_one_stagger(const char* call, const detail::Stagger& stagger, int axis) {
  if ((stagger.both & (stagger.above | stagger.below)) == 0) return;
  detail::fail(
      "{}: the field is both staggered and shifted along axis {}; a staggered axis has one more point than "
      "cells, and a shifted one as many",
      call, detail::counted(axis));
}

template <class... Fields>
Components<sizeof...(Fields)> components(detail::Turning turning, const Fields&... fields) {
  int number = 0;
  return {{detail::FieldReader::component(fields, turning, number++)...}};
}

}  // namespace

Components<2> vector(const Field& u, const Field& v) { return components(detail::Turning::vector, u, v); }
Components<2> pair(const Field& x, const Field& y) { return components(detail::Turning::pair, x, y); }

Components<3> vector(const Field& u, const Field& v, const Field& w) {
  return components(detail::Turning::vector, u, v, w);
}

Components<3> pair(const Field& x, const Field& y, const Field& z) {
  return components(detail::Turning::pair, x, y, z);
}

Field Field::boundary(const Boundaries& boundaries) const {
  boundaries.require_axes("field.boundary", halo_->grid.axes());
  Field field = *this;
  field.boundaries_ = boundaries;
  return field;
}

Field Field::staggered(Index axis) const {
  const int a = detail::checked_axis("field.staggered", axis, halo_->grid.axes());
  Field field = *this;
  field.stagger_.both |= 1U << a;
  require_one_stagger("field.staggered", field.stagger_, a);
  return field;
}

Field Field::shifted(Index axis, Index direction) const {
  const int a = detail::checked_axis("field.shifted", axis, halo_->grid.axes());
  if (direction < -1 || direction > 1)
    detail::fail("field.shifted: the direction is {}; give +1 or -1, or 0 for the centres", direction);
  Field field = *this;
  field.stagger_.above = (stagger_.above & ~(1U << a)) | (direction > 0 ? 1U << a : 0);
  field.stagger_.below = (stagger_.below & ~(1U << a)) | (direction < 0 ? 1U << a : 0);
  require_one_stagger("field.shifted", field.stagger_, a);
  return field;
}

Field Field::axes(const Point& view_axes) const {
  if (view_axes.axes() != halo_->grid.axes()) {
    detail::fail("field.axes: {} is for {}, but the grid has {}; name the view's axis for each of the grid's",
                 detail::point_text(view_axes), detail::axes_text(view_axes.axes()),
                 detail::axes_text(halo_->grid.axes()));
  }
  Field field = *this;
  field.view_axes_ = {};
  for (const Index given : view_axes) {
    const int axis = detail::checked_axis("field.axes", given, cells_.extents.axes());
    if (std::ranges::count(field.view_axes_, axis) > 0) {
      detail::fail("field.axes: {} names the view's axis {} twice", detail::point_text(view_axes), axis);
    }
    field.view_axes_.push_back(axis);
  }
  return field;
}

Field Field::on_device() const {
  Field field = *this;
  field.cells_.on_device = true;
  return field;
}

namespace detail {

Index FieldReader::boundary_code() const {
  return field_.boundaries_ ? code_of(*field_.boundaries_, halo().grid.axes()) : halo().boundary_code;
}

void FieldReader::append_kind(std::vector<Index>& key) const {
  Index code = (field_.stagger_.code() * 4 + static_cast<Index>(turning())) * 4 + component();
  code = (code * 8 + static_cast<Index>(cells().type.kind)) * 16 + cells().extents.axes();
  for (int a = 0; a < halo().extents.axes(); ++a) code = code * max_view_axes + view_axis(a);
  code = 2 * code + (cells().on_device ? 1 : 0);
  for (const Index value : {halo().id, static_cast<Index>(cells().type.size), code, boundary_code()})
    key.push_back(value);
}

std::string FieldReader::kind_text() const {
  const int axes = halo().grid.axes();
  Point faces;
  Point view_axes;
  Point shifts;
  for (int a = 0; a < axes; ++a) {
    if (is_staggered(staggered(), a)) faces.push_back(counted(a));
    view_axes.push_back(counted(view_axis(a)));
    shifts.push_back(is_staggered(staggered(), a) ? 0 : field_.stagger_.shift(a));
  }
  const bool is_plain = cells().extents.axes() == axes && std::ranges::is_sorted(view_axes);
  std::string role = shifts == Point::filled(axes, 0) ? "" : ", shifted by " + point_text(shifts);
  if (turning() != Turning::scalar)
    role += fmt::format(", component {} of a {}", counted(component()),
                        turning() == Turning::vector ? "vector" : "pair");
  return fmt::format(
      "[{}{}{}{}; {}; {}]", to_string(cells().type),
      is_plain ? "" : fmt::format(" on axes {} of {}", point_text(view_axes), cells().extents.axes()),
      faces.empty() ? "" : fmt::format(", staggered on {}", point_text(faces)), role,
      walls_text(boundaries(), axes), halo().text);
}

void FieldReader::append_layout(std::vector<Index>& key) const {
  const Cells& view = cells();
  key.push_back(view.strides.axes() * 8 + (view.on_device ? 4 : 0) + (view.read_only ? 2 : 0) +
                (view.data == nullptr ? 1 : 0));
  for (const Index extent : view.extents) key.push_back(extent);
  for (const Index stride : view.strides) key.push_back(stride);
}

void FieldReader::require_fit(const char* call, std::size_t position, bool writing) const {
  const Cells& view = cells();
  const GridState& grid = halo().grid.state();
  const int axes = grid.owned.axes();
  const std::string name =
      field_.label_.empty() ? fmt::format("field {}", counted(position)) : "view " + in_quotes(field_.label_);
  if (view.strides.axes() != view.extents.axes()) {
    fail("{}: {} has the extents {}, but the strides {}; it needs as many of each", call, name,
         point_text(view.extents), point_text(view.strides));
  }
  if (view.extents.axes() < axes) {
    fail("{}: {} is {}, but the grid has {}; on rank {} it must be {}", call, name, shape_text(view.extents),
         axes_text(axes), grid.context->rank(), shape_text(halo().extents));
  }
  if (writing && view.read_only) fail("{}: {} is const, so it cannot be written", call, name);
  if (grid.owned.empty()) return;  // no cell of it is touched

  ViewIndices expected = view.extents;
  for (Index& extent : expected) extent = std::max<Index>(extent, 0);
  for (int a = 0; a < axes; ++a)
    expected[view_axis(a)] = halo().extents[a] + (is_staggered(staggered(), a) ? 1 : 0);
  if (expected != view.extents) {
    fail("{}: {} is {}, but rank {} owns {}{} and the ghosts are {}, so it must be {}", call, name,
         shape_text(view.extents), grid.context->rank(), shape_text(grid.owned.shape()),
         staggered() != 0 ? ", the field is staggered" : "", widths_text(halo().ghosts),
         shape_text(expected));
  }
  if (std::ranges::count(view.extents, 0) > 0) return;
  if (view.data == nullptr) fail("{}: {} is a null pointer on rank {}", call, name, grid.context->rank());
  for (int v = 0; v < view.extents.axes() && writing; ++v) {
    if (view.strides[v] == 0 && view.extents[v] > 1) {
      fail("{}: {} has the strides {}; with a stride of 0, its cells overlap", call, name,
           point_text(view.strides));
    }
  }
}

ViewIndices FieldReader::order() const {
  const int axes = halo().grid.axes();
  ViewIndices places = ViewIndices::filled(cells().extents.axes(), -1);
  for (int a = 0; a < axes; ++a) places[view_axis(a)] = a;
  Index next = axes;
  for (Index& place : places) {
    if (place < 0) place = next++;
  }
  return places;
}

Transfer FieldReader::transfer(int slot) const {
  const Cells& view = cells();
  const Box& owned = halo().grid.state().owned;
  const int axes = owned.axes();
  Transfer transfer{.schedule = {},
                    .type = view.type,
                    .space = space(),
                    .source = {{slot, 0}, owned.lo, view.strides},
                    .targets = {},
                    .extra = ViewIndices::filled(view.extents.axes() - axes, 0),
                    .order = order()};
  std::vector<Index> strides;  // of the axes that have more than one cell
  for (int v = 0; v < view.extents.axes(); ++v) {
    const Index place = transfer.order[v];
    transfer.source.strides[place] = view.strides[v] * static_cast<Index>(view.type.size);
    if (place < axes) {
      transfer.source.origin[place] -= halo().ghosts[place].below;
    } else {
      transfer.extra[place - axes] = view.extents[v];
    }
    if (view.extents[v] > 1) strides.push_back(std::abs(view.strides[v]));
  }
  transfer.column_major = !strides.empty() && strides.front() < strides.back();
  transfer.targets = {transfer.source};
  return transfer;
}

}  // namespace detail

}  // namespace selvage
