#pragma once

#include <selvage/geometry/indices.hpp>
#include <vector>

namespace selvage {

/// How a grid is cut into shards. What is left out is chosen.
struct GridOptions {
  /// The number of ranks along each axis, or 0 to have it chosen. Their product is the number of ranks.
  Shape ranks = {};

  /// For each axis, the length of every shard along it, zeros allowed; or `{}` for lengths as even as can be.
  std::vector<std::vector<Index>> sizes = {};
};

struct AdoptOptions {
  /// The shape of the domain. With it, the boxes need not cover the domain, and the rest is holes.
  Shape shape = {};
};

}  // namespace selvage
