#include <limits>

#include "kernels/copy/combine.hpp"
#include "kernels/copy/host_rows.hpp"

namespace selvage::detail {

namespace {

template <class T, Action Kind, bool Negate>
void computing_rows(std::byte* to, const std::byte* from, const Rows& rows) {
  // A mirror or a seam that turns the contiguous axis leaves rows of one number, which need no loop of their
  // own.
  if (rows.bytes == sizeof(T)) {
    return for_each_row(to, from, rows, [](std::byte* target, const std::byte* source) {
      combine<T>(target, source, Kind, Negate);
    });
  }
  for_each_long_row(to, from, rows,
                    [bytes = rows.bytes](std::byte* __restrict target, const std::byte* __restrict source) {
                      for (Index at = 0; at < bytes; at += sizeof(T))
                        combine<T>(target + at, source + at, Kind, Negate);
                    });
}

/// A copy that assigns computes only if it negates.
template <class T, bool Negate>
constexpr RowKernel by_action[] = {
    computing_rows<T, Action::assign, true>, computing_rows<T, Action::add, Negate>,
    computing_rows<T, Action::minimum, Negate>, computing_rows<T, Action::maximum, Negate>};

template <class T>
T identity(Action action) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    return action == Action::add       ? -T{0}
           : action == Action::minimum ? Limits::infinity()
                                       : -Limits::infinity();
  } else {
    return action == Action::add ? T{0} : action == Action::minimum ? Limits::max() : Limits::min();
  }
}

}  // namespace

RowKernel computing_kernel(Number number, Action action, bool negate) {
  RowKernel kernel = nullptr;
  with_number(number, [&]<class T>(T /*number*/) {
    kernel = (negate ? by_action<T, true> : by_action<T, false>)[static_cast<int>(action)];
  });
  return kernel;
}

void write_identity(CellType type, Action action, std::byte* cell) {
  with_number(*real_number_of(type), [&]<class T>(T /*number*/) {
    const T value = identity<T>(action);
    for (std::size_t at = 0; at < type.size; at += sizeof(T)) std::memcpy(cell + at, &value, sizeof(T));
  });
}

}  // namespace selvage::detail
