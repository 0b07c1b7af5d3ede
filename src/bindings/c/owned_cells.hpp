// The owned cells of a field, seen as a sharded array with the axes of the field's view.
#pragma once

#include "geometry/decomposition.hpp"
#include "halo/field_reader.hpp"

namespace selvage::detail::bindings {

/// The array's global shape. A staggered axis has a point more than cells, unless it is periodic. Throws if
/// the view has too many axes for an array, or too few for its grid.
[[nodiscard]] Shape array_shape(const FieldReader& field);

/// Who owns which of the array's cells.
[[nodiscard]] Decomposition array_split(const FieldReader& field);

/// Whether the view holds the owned cells and nothing else, with no gaps, row-major or else column-major.
[[nodiscard]] bool is_packed(const FieldReader& field, bool column_major);

}  // namespace selvage::detail::bindings
