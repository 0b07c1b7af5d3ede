#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <iterator>
#include <type_traits>
#include <vector>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define SELVAGE_HOST_DEVICE __host__ __device__
#else
#define SELVAGE_HOST_DEVICE
#endif

namespace selvage {

using Index = std::int64_t;

/// The most axes that a grid or an array has.
inline constexpr int max_axes = 6;

namespace detail {

/// The most axes of a caller's view, the grid's and its own together. It is Kokkos's limit too.
inline constexpr int max_view_axes = 8;

[[noreturn]] void refuse_axis_count(std::size_t count, int limit);

template <class List>
concept IntegerList = requires(const List& list) {
  requires std::integral<std::remove_cvref_t<decltype(*std::begin(list))>>;
  std::size(list);
};

/// One integer per axis, held by value. It is made from integers of any types, or from a container of them.
template <int Capacity>
class Indices {
 public:
  using value_type = Index;
  using iterator = Index*;
  using const_iterator = const Index*;

  Indices() = default;

  template <std::integral... Integers>
    requires(sizeof...(Integers) >= 1 && sizeof...(Integers) <= Capacity)
  SELVAGE_HOST_DEVICE constexpr Indices(Integers... values)
      : values_{static_cast<Index>(values)...}, size_(sizeof...(Integers)) {}

  template <std::integral... Integers>
    requires(sizeof...(Integers) > Capacity)
  Indices(Integers... /*values*/) {
    refuse_axis_count(sizeof...(Integers), Capacity);
  }

  template <IntegerList List>
  Indices(const List& list) {
    if (static_cast<std::size_t>(std::size(list)) > Capacity) refuse_axis_count(std::size(list), Capacity);
    for (const auto value : list) push_back(static_cast<Index>(value));
  }

  [[nodiscard]] SELVAGE_HOST_DEVICE static constexpr Indices filled(int axes, Index value) {
    Indices result;
    for (int a = 0; a < axes; ++a) result.push_back(value);
    return result;
  }

  [[nodiscard]] SELVAGE_HOST_DEVICE constexpr int axes() const { return static_cast<int>(size_); }
  [[nodiscard]] SELVAGE_HOST_DEVICE constexpr std::size_t size() const { return size_; }
  [[nodiscard]] SELVAGE_HOST_DEVICE constexpr bool empty() const { return size_ == 0; }
  SELVAGE_HOST_DEVICE constexpr Index& operator[](Index axis) { return values_[axis]; }
  SELVAGE_HOST_DEVICE constexpr const Index& operator[](Index axis) const { return values_[axis]; }
  [[nodiscard]] SELVAGE_HOST_DEVICE constexpr const Index* data() const { return values_; }
  SELVAGE_HOST_DEVICE constexpr Index* data() { return values_; }
  SELVAGE_HOST_DEVICE constexpr Index* begin() { return values_; }
  SELVAGE_HOST_DEVICE constexpr Index* end() { return values_ + size_; }
  [[nodiscard]] SELVAGE_HOST_DEVICE constexpr const Index* begin() const { return values_; }
  [[nodiscard]] SELVAGE_HOST_DEVICE constexpr const Index* end() const { return values_ + size_; }

  /// Appends a value. The caller must make sure that there is room.
  SELVAGE_HOST_DEVICE constexpr void push_back(Index value) { values_[size_++] = value; }

  operator std::vector<Index>() const { return {begin(), end()}; }

  SELVAGE_HOST_DEVICE friend constexpr bool operator==(const Indices& a, const Indices& b) {
    if (a.size_ != b.size_) return false;
    for (int i = 0; i < a.axes(); ++i) {
      if (a.values_[i] != b.values_[i]) return false;
    }
    return true;
  }

 private:
  Index values_[Capacity] = {};
  std::size_t size_ = 0;
};

std::ostream& operator<<(std::ostream& out, const Indices<max_axes>& indices);

}  // namespace detail

/// A cell's index on each axis, or an offset between two cells.
using Point = detail::Indices<max_axes>;

/// The number of cells on each axis. `size()` is the number of axes.
using Shape = detail::Indices<max_axes>;

/// One integer for each axis of a view, of which there are up to 8.
using ViewIndices = detail::Indices<detail::max_view_axes>;

}  // namespace selvage
