// The owned cells of a field, seen as a sharded array with the axes of the field's view.
#pragma once

#include "geometry/decomposition.hpp"
#include "halo/field_reader.hpp"

namespace selvage::detail {

/// The array's global shape. A staggered axis has one point more than cells, unless it is periodic. Throws if
/// the view has too many axes for an array, or too few for its grid.
[[nodiscard]] Shape array_shape(const FieldReader& field);

/// Who owns which of the array's cells. Given a shape, it follows that where the field leaves a choice: on a
/// periodic staggered axis, and on the other axes of a rank with no cells.
[[nodiscard]] Decomposition array_split(const FieldReader& field, const Shape* wanted = nullptr);

/// The view without its ghosts. It must fit its halo.
[[nodiscard]] Cells owned_cells(const FieldReader& field);

}  // namespace selvage::detail
