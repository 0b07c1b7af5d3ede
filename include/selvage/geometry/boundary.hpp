#pragma once

#include <array>
#include <initializer_list>
#include <selvage/geometry/per_axis.hpp>
#include <selvage/geometry/scalar.hpp>
#include <selvage/geometry/seam.hpp>
#include <vector>

namespace selvage {

namespace detail {

struct SeamList;

/// The rule at one side of an axis. A Boundary has two, for the low side (0) and the high side (1).
struct Wall {
  enum class Kind : std::uint8_t { periodic, constant, edge, symmetric, reflect, open, fold, pole, seams };

  Kind kind = Kind::periodic;
  bool negated = false;
  Scalar value = {};
  Pivot pivot = Pivot::f;
  Index about = 0;  ///< the axis that a fold or a pole turns about
  const SeamList* seams = nullptr;
};

}  // namespace detail

/// The rule for what lies past the two sides of an axis. The kinds are those of `numpy.pad`, applied from the
/// first axis to the last. The examples continue the cells `a b c` to the left.
class Boundary {
 public:
  /// Periodic.
  Boundary() = default;

  /// `b c | a b c`
  [[nodiscard]] static Boundary periodic();

  /// `v v | a b c`. The value is converted to the cell type; it may be rounded, but not otherwise changed.
  template <detail::Cell T>
  [[nodiscard]] static Boundary constant(const T& value) {
    return Boundary({detail::Wall::Kind::constant, false, {detail::cell_type_of<T>(), &value}});
  }

  /// `a a | a b c`
  [[nodiscard]] static Boundary edge();

  /// `b a | a b c`
  [[nodiscard]] static Boundary symmetric();

  /// `c b | a b c`
  [[nodiscard]] static Boundary reflect();

  /// Leaves every ghost past that side as it is. Only a Halo takes this kind.
  [[nodiscard]] static Boundary open();

  /// The seam of a tripolar grid: the side is folded onto itself, so that `axis` runs backwards beyond it.
  /// That axis is periodic, and has an even length. Like every kind it is for both sides, so give it to
  /// `sides`.
  [[nodiscard]] static Boundary fold(Index axis, Pivot pivot);

  /// Goes over the pole, and comes back half way round `axis`, which is periodic and has an even length.
  [[nodiscard]] static Boundary pole(Index axis);

  /// Glues the sides of blocks of one shape, which axis 0 numbers. Give it to all axes, and the sides in no
  /// seam are open. Or give it to axis 0, and the other axes the walls for those sides.
  [[nodiscard]] static Boundary seams(const std::vector<Seam>& list);

  /// The seams of a 6xNxN grid whose blocks are the faces of a cube, laid out as in FV3.
  [[nodiscard]] static Boundary cubed_sphere();

  /// The low side of `low` with the high side of `high`. Either both are periodic or neither is.
  [[nodiscard]] static Boundary sides(const Boundary& low, const Boundary& high);

  /// This mirror, wrap, fold or pole, with the sign flipped at each crossing.
  [[nodiscard]] Boundary negated() const;

  /// Returns the rule at the low side (0) or the high side (1).
  [[nodiscard]] const detail::Wall& wall(int side) const { return walls_[side]; }

 private:
  explicit Boundary(const detail::Wall& both) : walls_{both, both} {}

  std::array<detail::Wall, 2> walls_ = {};
};

/// One boundary for every axis, or a list with one per axis.
class Boundaries {
 public:
  Boundaries(const Boundary& all = {}) : list_{all}, uniform_(true) {}
  Boundaries(std::initializer_list<Boundary> list) : list_(list) {}
  Boundaries(const std::vector<Boundary>& list) : list_(list) {}

  const Boundary& operator[](Index axis) const { return list_[uniform_ ? 0 : axis]; }

  /// Throws an error in `call` unless these serve a grid of that many axes.
  void require_axes(const char* call, int axes) const;

 private:
  detail::PerAxis<Boundary> list_;
  bool uniform_ = false;
};

}  // namespace selvage
