#include "geometry/text.hpp"

namespace selvage::detail {

[[noreturn]] void refuse_arity(int arity, const Box& box) {
  fail(
      "for_each: the function takes indices for {}, but the box has .lo = {} and .hi = {}; it needs one per "
      "axis",
      axes_text(arity), point_text(box.lo), point_text(box.hi));
}

}  // namespace selvage::detail
