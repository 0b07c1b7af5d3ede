// Random domains with seams, each with an oracle that says which place in the world a point of a field is.
// Two points hold the same value, up to its sign, just if they are the same place. No oracle knows of box
// copies.
#pragma once

#include <functional>
#include <selvage/exchange/grid.hpp>
#include <selvage/geometry/stagger.hpp>

#include "support/random.hpp"

namespace selvage::test {

using detail::Turning;

/// The shift of an axis that is staggered, and so has one more point than cells.
inline constexpr Index both_faces = -2;

struct Place {
  Ints name;     ///< empty past a wall with a constant or an open one, and past a corner that leads nowhere
  int sign = 1;  ///< 0 where a value is its own negative
  std::optional<double> constant = {};
  bool is_beyond_fold = false;

  /// For a scalar at the centres: the cell that it is read from, of any twins, and its sign.
  Ints source = {};
  int source_sign = 1;
};

struct World {
  Ints shape;
  std::vector<Boundary> boundaries;
  Turning turning = Turning::scalar;
  std::vector<Ints> shifts;  ///< for each component and axis
  std::vector<bool> wraps;   ///< for each axis
  bool has_blocks = false;

  /// Takes a component and any index.
  std::function<Place(int, const Ints&)> place;

  /// The shape of the points that a component stores.
  [[nodiscard]] Ints points(int part) const;
};

// Each world has a scalar, a vector or a pair, or else only a scalar at the centres.

/// Folds, poles and negated wraps, beside any walls. Its oracle walks back one reflection at a time.
[[nodiscard]] World folded_world(Random& random, bool is_plain = false);

/// Its oracle rolls a cube in space.
[[nodiscard]] World cubed_world(Random& random, bool is_plain = false);

/// One array, cut into blocks that are each stored under a random signed permutation.
[[nodiscard]] World block_world(Random& random, bool is_plain = false);

[[nodiscard]] World random_world(Random& random, bool is_plain = false);

/// Disjoint boxes, one for each rank, from cuts that need not run straight through. Some may be empty, and
/// they may leave holes.
[[nodiscard]] std::vector<Box> random_boxes(Random& random, const Ints& shape, int ranks);

}  // namespace selvage::test
