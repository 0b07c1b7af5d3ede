#pragma once

#include <array>
#include <initializer_list>
#include <selvage/geometry/per_axis.hpp>
#include <selvage/geometry/scalar.hpp>
#include <vector>

namespace selvage {

namespace detail {

/// The rule at one side of an axis. A Boundary has two, for the low side (0) and the high side (1).
struct Wall {
  enum class Kind : std::uint8_t { periodic, constant, edge, symmetric, reflect, open };

  Kind kind = Kind::periodic;
  bool negated = false;
  Scalar value = {};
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

  /// The low side of `low` with the high side of `high`. Either both are periodic or neither is.
  [[nodiscard]] static Boundary sides(const Boundary& low, const Boundary& high);

  /// This mirror, with the sign flipped at each reflection.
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
