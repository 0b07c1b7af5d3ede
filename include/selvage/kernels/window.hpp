#pragma once

#include <concepts>
#include <selvage/kernels/block.hpp>

namespace selvage {

/// The cells around one cell, as a functor gets them for an argument made by `neighbors`.
template <class T>
class Window {
 public:
  /// With no `planes`, the cell lies at `base + offset`. With no `guard`, reads are not checked.
  SELVAGE_HOST_DEVICE Window(std::byte* const* planes, const std::byte* base, Index offset,
                             const Index* strides, detail::StencilGuard* guard)
      : planes_(planes), base_(base), offset_(offset), strides_(strides), guard_(guard) {}

  /// The cell at that offset, with one number per axis. It must be in the stencil. Without `NDEBUG`, one
  /// that is not makes `Plan::run` throw.
  template <std::integral... Offsets>
    requires(sizeof...(Offsets) >= 1 && sizeof...(Offsets) <= max_axes)
  SELVAGE_HOST_DEVICE T operator()(Offsets... offsets) const {
    const Index at[] = {static_cast<Index>(offsets)...};
    return read(at, sizeof...(Offsets));
  }

  SELVAGE_HOST_DEVICE T operator()(const Point& offset) const { return read(offset.data(), offset.axes()); }

 private:
  SELVAGE_HOST_DEVICE T read(const Index* at, int axes) const {
    if (guard_ != nullptr && !allows(at, axes)) return T{};
    const Index plane = axes > 1 ? at[0] : 0;
    const std::byte* cell = planes_ != nullptr ? planes_[plane] : base_ + plane * strides_[0];
    for (int a = 1; a < axes - 1; ++a) cell += at[a] * strides_[a];
    return reinterpret_cast<const T*>(cell + offset_)[at[axes - 1]];
  }

  SELVAGE_HOST_DEVICE bool allows(const Index* at, int axes) const {
    for (const Box* box = guard_->boxes; box != guard_->boxes + guard_->count; ++box) {
      const Index* const lo = box->lo.data();
      const Index* const hi = box->hi.data();
      int a = 0;
      while (a < axes && lo[a] <= at[a] && at[a] < hi[a]) ++a;
      if (a == axes && box->axes() == axes) return true;
    }
    guard_->tripped = true;
    guard_->offset = {};
    for (int a = 0; a < axes; ++a) guard_->offset.push_back(at[a]);
    return false;
  }

  std::byte* const* planes_;
  const std::byte* base_;
  Index offset_;
  const Index* strides_;
  detail::StencilGuard* guard_;
};

}  // namespace selvage
