#include <selvage/array/movement.hpp>

#include "array/irregular_copy.hpp"
#include "bindings/c/arguments.hpp"
#include "halo/grid_state.hpp"
#include "halo/owned_cells.hpp"
#include "kernels/device/queue.hpp"

namespace selvage::detail::bindings {

namespace {

using Kind = Movement::Kind;

/// Collective. A slice needs `ranges`, and a shift a `boundary`.
selvage_status move_for_c(Movement movement, const selvage_field* x, const selvage_field* results, int count,
                          const selvage_range* ranges = nullptr, const selvage_boundary* boundary = nullptr) {
  return guarded(movement.call, [&] {
    SharedHalo halo = first_halo_in(x, 1);
    if (!halo) halo = first_halo_in(results, count);
    if (!halo) refuse_without_halo(x, 1);
    halo->grid.state().context->require_open(movement.call);
    static auto* const list = new std::vector<Field>;  // kept, so that repeating the call allocates nothing
    list->clear();
    Ranges slices;
    Boundaries walls;
    try {
      require_no_complaint();
      list->push_back(field_of(*given("x", x), "source"));
      for (int i = 0; i < count; ++i)
        list->push_back(field_of(given("results", results)[i], fmt::format("result {}", counted(i))));
      const Shape shape = array_shape(FieldReader(list->front()));
      if (movement.kind == Kind::slice || movement.kind == Kind::multi_slice)
        movement.ranges = &(slices = ranges_of(ranges, shape));
      if (movement.kind == Kind::shift) {
        if (given("boundary", boundary)->kind == SELVAGE_OPEN)
          fail("an open boundary is for a halo alone; a shift writes every cell, so give a constant");
        if (is_logical(x->type)) require_logical(boundary_of(*boundary));
        movement.boundaries = &(walls = boundary_of(*boundary));
      }
    } catch (const Error&) {
      refuse_call(*halo->grid.state().context, movement.call);
    }
    if (movement.kind == Kind::copy) {
      copy_between_any_grids(movement.call, list->front(), list->back());
    } else {
      run(movement, list->front(), std::span(*list).subspan(1));
    }
    list->clear();
    if (x->on_device != 0) Queue().fence();
  });
}

}  // namespace

extern "C" {

selvage_status selvage_copy(const selvage_field* x, const selvage_field* result) {
  return move_for_c({.kind = Kind::copy, .call = __func__}, x, result, 1);
}

selvage_status selvage_rotate(const selvage_field* x, int axis, int64_t amount, const selvage_field* result) {
  return move_for_c({.kind = Kind::rotate, .axis = axis, .amount = amount, .call = __func__}, x, result, 1);
}

selvage_status selvage_shift(const selvage_field* x, int axis, int64_t amount,
                             const selvage_boundary* boundary, const selvage_field* result) {
  return move_for_c({.kind = Kind::shift, .axis = axis, .amount = amount, .call = __func__}, x, result, 1,
                    nullptr, boundary);
}

selvage_status selvage_multi_rotate(const selvage_field* x, int axis, int left, int right,
                                    const selvage_field* results, int count) {
  return move_for_c(
      {.kind = Kind::multi_rotate, .axis = axis, .left = left, .right = right, .call = __func__}, x, results,
      count);
}

selvage_status selvage_slice(const selvage_field* x, const selvage_range* ranges,
                             const selvage_field* result) {
  return move_for_c({.kind = Kind::slice, .call = __func__}, x, result, 1, ranges);
}

selvage_status selvage_multi_slice(const selvage_field* x, const selvage_range* ranges, int axis, int left,
                                   int right, const selvage_field* results, int count) {
  return move_for_c({.kind = Kind::multi_slice, .axis = axis, .left = left, .right = right, .call = __func__},
                    x, results, count, ranges);
}

}  // extern "C"

}  // namespace selvage::detail::bindings
