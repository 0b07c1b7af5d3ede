#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <selvage/geometry/boundary.hpp>
#include <selvage/geometry/cell_type.hpp>
#include <selvage/geometry/indices.hpp>
#include <selvage/geometry/stagger.hpp>
#include <string>

namespace selvage {

namespace detail {

class FieldReader;
struct HaloState;

/// A caller's ghosted cells.
struct Cells {
  std::byte* data = nullptr;
  CellType type = {};
  ViewIndices extents = {};
  ViewIndices strides = {};  ///< in cells
  bool on_device = false;
  bool read_only = false;
};

}  // namespace detail

/// A caller's view, with the Halo that says where its ghosts are. `Halo::of` makes one. It does not own the
/// cells, which must outlive its use.
///
/// The modifiers return a changed copy. They are part of what all ranks must agree on, except for the values
/// of constants, which may differ from rank to rank and from call to call.
class Field {
 public:
  /// Uses these boundaries in place of the halo's.
  [[nodiscard]] Field boundary(const Boundaries& boundaries) const;

  /// Says that the view has one more point than cells along that axis of the grid. A face that two ranks hold
  /// belongs to the higher one, and is a ghost on the lower. On a periodic axis the last face is the first.
  [[nodiscard]] Field staggered(Index axis) const;

  /// Says that the view's points lie half a cell above the centres along that axis, for +1, or below them,
  /// for -1. There are as many points as cells. Only seams depend on it.
  [[nodiscard]] Field shifted(Index axis, Index direction) const;

  /// Says which axis of the view each axis of the grid is. By default they come first. The view's other axes
  /// have no ghosts, and travel whole.
  [[nodiscard]] Field axes(const Point& view_axes) const;

  /// Says that a raw pointer is into the memory of Kokkos's default execution space.
  [[nodiscard]] Field on_device() const;

 private:
  friend class Halo;
  friend class detail::FieldReader;

  Field(std::shared_ptr<detail::HaloState> halo, const detail::Cells& cells)
      : halo_(std::move(halo)), cells_(cells) {}

  std::shared_ptr<detail::HaloState> halo_;
  detail::Cells cells_;
  Point view_axes_;
  detail::Stagger stagger_;
  detail::Turning turning_ = detail::Turning::scalar;
  std::uint8_t component_ = 0;
  std::optional<Boundaries> boundaries_;
  std::string label_;
};

/// What `vector` and `pair` return: a list of fields. It is no std::array, since an unqualified `exchange` of
/// two arguments would then find std::exchange.
template <std::size_t Count>
struct Components {
  Field fields[Count];

  [[nodiscard]] const Field* begin() const { return fields; }
  [[nodiscard]] const Field* end() const { return fields + Count; }
  const Field& operator[](std::size_t i) const { return fields[i]; }
};

/// The components of a vector, which turn together at seams. They have one halo and one cell type. On blocks
/// they point along axes 1, 2 and 3. In a list of fields, keep them together and in order.
[[nodiscard]] Components<2> vector(const Field& u, const Field& v);
[[nodiscard]] Components<3> vector(const Field& u, const Field& v, const Field& w);

/// Like a vector, for values that trade places where a seam swaps their axes, but never change sign.
[[nodiscard]] Components<2> pair(const Field& x, const Field& y);
[[nodiscard]] Components<3> pair(const Field& x, const Field& y, const Field& z);

}  // namespace selvage
