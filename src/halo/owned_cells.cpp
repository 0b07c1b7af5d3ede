#include "halo/owned_cells.hpp"

#include "geometry/text.hpp"
#include "halo/grid_state.hpp"
#include "schedule/ghosts.hpp"

namespace selvage::detail {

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
    shape.push_back(a < cells.axes() ? cells[a] + (field.part().has_last_face(a) ? 1 : 0)
                                     : extents[shape.axes()]);
  }
  return shape;
}

Decomposition array_split(const FieldReader& field, const Shape* wanted) {
  const GridState& grid = field.halo().grid.state();
  const ViewIndices places = field.order();
  Shape shape = array_shape(field);
  Decomposition points = grid.decomposition;
  std::vector<Decomposition::Axis> axes;
  for (int v = 0; v < shape.axes(); ++v) {
    const int a = places[v] < points.axes() ? static_cast<int>(places[v]) : -1;
    const Index other = wanted != nullptr && wanted->axes() == shape.axes() ? (*wanted)[v] : shape[v];
    if (a < 0 ? grid.owned.empty() : is_staggered(field.staggered(), a) && other == points.shape()[a] + 1)
      shape[v] = other;
    if (a >= 0 && shape[v] > points.shape()[a]) points = points.with_last_face(a);
    axes.push_back({a, shape[v]});
  }
  require_shape("array", shape);
  return points.rearranged(axes);
}

Cells owned_cells(const FieldReader& field) {
  const HaloState& halo = field.halo();
  const ViewIndices places = field.order();
  Cells cells = field.cells();
  const bool is_empty = halo.owned.empty() || cells.data == nullptr;
  for (int v = 0; v < places.axes(); ++v) {
    if (is_empty) cells.extents[v] = 0;
    if (is_empty || places[v] >= halo.owned.axes()) continue;
    cells.data += halo.ghosts[places[v]].below * cells.strides[v] * static_cast<Index>(cells.type.size);
    cells.extents[v] -= halo.ghosts[places[v]].below + halo.ghosts[places[v]].above;
  }
  return cells;
}

}  // namespace selvage::detail
