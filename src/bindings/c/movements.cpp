#include "bindings/c/arguments.hpp"
#include "bindings/c/field_movement.hpp"
#include "bindings/c/owned_cells.hpp"
#include "halo/grid_state.hpp"
#include "kernels/device/queue.hpp"

namespace selvage::detail::bindings {

namespace {

/// Collective. `complete` reads the call's other arguments into the movement, given the source's shape.
template <class Complete>
selvage_status move_for_c(FieldMovement movement, const selvage_field* x, const selvage_field* results,
                          int count, const Complete& complete) {
  return guarded(movement.call, [&] {
    SharedHalo halo = first_halo_in(x, 1);
    if (!halo) halo = first_halo_in(results, count);
    if (!halo) refuse_without_halo(x, 1);
    halo->grid.state().context->require_open(movement.call);
    static auto* const list = new std::vector<Field>;  // kept, so that repeating the call allocates nothing
    list->clear();
    try {
      require_no_complaint();
      list->push_back(field_of(*given("x", x), "source"));
      for (int i = 0; i < count; ++i)
        list->push_back(field_of(given("results", results)[i], fmt::format("result {}", counted(i))));
      complete(movement, array_shape(FieldReader(list->front())));
    } catch (const Error&) {
      refuse_call(*halo->grid.state().context, movement.call);
    }
    move_fields(movement, *list);
    list->clear();
    if (x->on_device != 0) Queue().fence();
  });
}

void nothing_more(FieldMovement& /*movement*/, const Shape& /*shape*/) {}

auto with_ranges(const selvage_range* ranges) {
  return
      [ranges](FieldMovement& movement, const Shape& shape) { movement.ranges = ranges_of(ranges, shape); };
}

}  // namespace

extern "C" {

selvage_status selvage_rotate(const selvage_field* x, int axis, int64_t amount, const selvage_field* result) {
  return move_for_c({.call = __func__, .axis = axis, .amount = amount}, x, result, 1, nothing_more);
}

selvage_status selvage_shift(const selvage_field* x, int axis, int64_t amount,
                             const selvage_boundary* boundary, const selvage_field* result) {
  return move_for_c(
      {.call = __func__, .axis = axis, .amount = amount}, x, result, 1,
      [&](FieldMovement& movement, const Shape& /*shape*/) {
        if (given("boundary", boundary)->kind == SELVAGE_OPEN)
          fail("an open boundary is for a halo alone; a shift writes every cell, so give a constant");
        movement.boundary = boundary_of(*boundary);
        if (is_logical(x->type)) require_logical(movement.boundary);
      });
}

selvage_status selvage_multi_rotate(const selvage_field* x, int axis, int left, int right,
                                    const selvage_field* results, int count) {
  return move_for_c({.call = __func__, .axis = axis, .left = left, .right = right}, x, results, count,
                    nothing_more);
}

selvage_status selvage_slice(const selvage_field* x, const selvage_range* ranges,
                             const selvage_field* result) {
  return move_for_c({.call = __func__}, x, result, 1, with_ranges(ranges));
}

selvage_status selvage_multi_slice(const selvage_field* x, const selvage_range* ranges, int axis, int left,
                                   int right, const selvage_field* results, int count) {
  return move_for_c({.call = __func__, .axis = axis, .left = left, .right = right}, x, results, count,
                    with_ranges(ranges));
}

}  // extern "C"

}  // namespace selvage::detail::bindings
