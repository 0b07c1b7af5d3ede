// Between the structs of selvage.h and their C++ meanings. Each throws if the struct is not well formed.
#pragma once

#include <selvage/geometry/range.hpp>
#include <string>

#include "bindings/c/handles.hpp"

namespace selvage::detail::bindings {

[[nodiscard]] selvage_box box_for_c(const Box& box);

/// Both sides of an axis.
[[nodiscard]] Boundary boundary_of(const selvage_boundary& boundary);

/// A fold, a pole or seams, without its sign.
[[nodiscard]] Boundary seam_boundary_of(const selvage_boundary& boundary);

/// The `holes` of a halo's options.
[[nodiscard]] Boundary holes_of(const selvage_boundary& holes);

/// The sides that are not given are those of `others`.
[[nodiscard]] Boundaries boundaries_of(const selvage_boundaries& boundaries, const Boundaries& others,
                                       int axes);

/// `ranges` is null, or has one for each axis of `shape`.
[[nodiscard]] Ranges ranges_of(const selvage_range* ranges, const Shape& shape);

[[nodiscard]] bool is_logical(selvage_type type);

/// Throws unless the boundary gives only true and false.
void require_logical(const Boundary& boundary);

/// The first halo or grid that any of the fields has, and so the way to the other ranks. Null if none has.
[[nodiscard]] SharedHalo first_halo_in(const selvage_field* fields, int count);

/// Throws the error for a call in which no field has a halo or a grid.
[[noreturn]] void refuse_without_halo(const selvage_field* fields, int count);

/// `label` names it in messages. If that is empty, its `position` among the call's fields does.
[[nodiscard]] Field field_of(const selvage_field& field, const std::string& label, int position = 0);

}  // namespace selvage::detail::bindings
