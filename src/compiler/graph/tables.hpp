// What the nodes of a program refer to by number, so that they stay small and compare quickly.
#pragma once

#include <deque>
#include <map>
#include <selvage/geometry/boundary.hpp>
#include <vector>

#include "geometry/decomposition.hpp"

namespace selvage::detail {

using Bytes = std::vector<std::byte>;

/// What lies past one end of an axis, for cells of one type.
struct Side {
  Wall::Kind kind = Wall::Kind::periodic;
  bool negated = false;
  Bytes cell = {};  ///< the constant

  /// Whether the cells past it are just other cells.
  [[nodiscard]] bool is_plain() const { return kind != Wall::Kind::constant && !negated; }

  friend bool operator==(const Side&, const Side&) = default;
};

/// The number of a side that is never crossed, and of the periodic one.
inline constexpr int no_side = -1;
inline constexpr int periodic_side = 0;

/// Numbers decompositions, which are then called places, and sides. Equal ones get one number.
class Tables {
 public:
  /// Those of the communicator, for the places that are chosen.
  NodeMap nodes;

  [[nodiscard]] int place(const Decomposition& decomposition);
  [[nodiscard]] const Decomposition& operator[](int place) const { return places_[place]; }

  /// The shards of a few ranks, which are the same ranks for every place: all of a small job, and evenly
  /// spaced ones of a large one. Estimates made from them come out the same on every rank.
  [[nodiscard]] const std::vector<Box>& samples(int place) const;

  [[nodiscard]] int side(const Side& side);
  [[nodiscard]] const Side& side(int number) const { return sides_[number]; }

  /// A plan that has been made reads a wall's constant in each run.
  [[nodiscard]] Bytes& constant(int number) { return sides_[number].cell; }

  [[nodiscard]] bool is_plain(int number) const { return number == no_side || sides_[number].is_plain(); }

 private:
  std::deque<Decomposition> places_;
  std::multimap<std::uint64_t, int> by_digest_;
  mutable std::deque<std::vector<Box>> samples_;
  std::deque<Side> sides_ = {Side{}};
};

}  // namespace selvage::detail
