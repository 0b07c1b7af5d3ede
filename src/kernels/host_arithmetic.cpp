#include "kernels/combine.hpp"
#include "kernels/host_rows.hpp"

namespace selvage::detail {

namespace {

template <class T, Action Kind, bool Negate>
void computing_rows(std::byte* to, const std::byte* from, const Rows& rows) {
  for_each_row(to, from, rows, [bytes = rows.bytes](std::byte* __restrict target, const std::byte* __restrict source) {
    for (Index at = 0; at < bytes; at += sizeof(T)) combine<T>(target + at, source + at, Kind, Negate);
  });
}

template <Action Kind>
struct Choose {
  bool negate;
  RowKernel* kernel;

  template <class T>
  SELVAGE_HOST_DEVICE void operator()(T /*number*/) const {
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
    *kernel = negate ? computing_rows<T, Kind, true> : computing_rows<T, Kind, false>;
#endif
  }
};

}  // namespace

RowKernel computing_kernel(Number number, Action action, bool negate) {
  RowKernel kernel = nullptr;
  switch (action) {
    case Action::assign: with_number(number, Choose<Action::assign>{negate, &kernel}); break;
    case Action::add: with_number(number, Choose<Action::add>{negate, &kernel}); break;
    case Action::minimum: with_number(number, Choose<Action::minimum>{negate, &kernel}); break;
    case Action::maximum: with_number(number, Choose<Action::maximum>{negate, &kernel}); break;
  }
  return kernel;
}

}  // namespace selvage::detail
