#include "bindings/c/owned_cells.hpp"

#include "geometry/text.hpp"
#include "halo/grid_state.hpp"
#include "schedule/ghosts.hpp"

namespace selvage::detail::bindings {

namespace {

bool has_last_face(const FieldReader& field, int axis) {
  return is_staggered(field.staggered(), axis) &&
         field.boundaries()[axis].wall(0).kind != Wall::Kind::periodic;
}

}  // namespace

Shape array_shape(const FieldReader& field) {
  const ViewIndices& extents = field.cells().extents;
  const Shape& cells = field.halo().grid.shape();
  if (extents.axes() < cells.axes() || extents.axes() > max_axes) {
    fail("an array is {}, but on a grid with {} it needs {} to {} axes", shape_text(extents),
         axes_text(cells.axes()), cells.axes(), max_axes);
  }
  Shape shape;
  for (const Index place : field.order()) {
    const auto a = static_cast<int>(place);
    shape.push_back(a < cells.axes() ? cells[a] + (has_last_face(field, a) ? 1 : 0) : extents[shape.axes()]);
  }
  return shape;
}

Decomposition array_split(const FieldReader& field) {
  const Shape shape = array_shape(field);
  require_shape("array", shape);
  Decomposition points = field.halo().grid.state().decomposition;
  std::vector<Decomposition::Axis> axes;
  for (const Index place : field.order()) {
    const auto a = static_cast<int>(place);
    axes.push_back({a < points.axes() ? a : -1, shape[std::ssize(axes)]});
    if (a < points.axes() && has_last_face(field, a))
      points = points.with_cuts(a, points.cuts(a).with_last_face());
  }
  return points.rearranged(axes);
}

bool is_packed(const FieldReader& field, bool column_major) {
  const Cells& view = field.cells();
  if (field.staggered() != 0 || field.halo().extents != field.halo().owned.shape()) return false;
  Index cells = 1;
  for (int i = 0; i < view.extents.axes(); ++i) {
    const int a = column_major ? i : view.extents.axes() - 1 - i;
    if (view.extents[a] > 1 && view.strides[a] != cells) return false;
    cells *= view.extents[a];
  }
  return true;
}

}  // namespace selvage::detail::bindings
