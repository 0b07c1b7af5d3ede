#include "geometry/node_map.hpp"

#include <algorithm>
#include <numeric>

#include "base/arithmetic.hpp"

namespace selvage::detail {

namespace {

/// How many of `length` ranks from `first` are on another node than the rank `distance` above them.
Index dealt_crossings(const NodeMap& nodes, Index first, Index length, Index distance) {
  // The last `rest` ranks of each run reach one run further than the others do.
  const Index runs = distance / nodes.run;
  const Index rest = distance % nodes.run;
  const auto further_below = [&](Index rank) {
    return rank / nodes.run * rest + std::max<Index>(rank % nodes.run + rest - nodes.run, 0);
  };
  const Index further = further_below(first + length) - further_below(first);
  return (runs % nodes.count != 0 ? length - further : 0) + ((runs + 1) % nodes.count != 0 ? further : 0);
}

}  // namespace

NodeMap NodeMap::filled(Index ranks, Index per_node) {
  return per_node >= ranks ? NodeMap() : NodeMap{ceil_div(ranks, per_node), per_node};
}

double NodeMap::crossing_share(Index ranks, Index stride, Index blocks) const {
  if (count == 1 || blocks == 1 || order == Order::scattered) return 0;
  // In each group of consecutive ranks, the first `wrap` have a neighbour `stride` above them, and the others
  // one `wrap` below.
  const Index group = stride * blocks;
  const Index wrap = group - stride;
  if (order == Order::uneven) {
    const auto crossings = [&](Index length, Index distance) {
      return static_cast<double>(length) *
             std::min(static_cast<double>(distance * count) / static_cast<double>(ranks), 1.0);
    };
    return (crossings(wrap, stride) + crossings(stride, wrap)) / static_cast<double>(group);
  }
  const Index groups = ranks / group;
  const Index period = run / std::gcd(run, group);
  Index crossings = 0;
  for (Index g = 0; g < std::min(groups, period); ++g) {
    crossings += ceil_div(groups - g, period) * (dealt_crossings(*this, g * group, wrap, stride) +
                                                 dealt_crossings(*this, g * group, stride, wrap));
  }
  return static_cast<double>(crossings) / static_cast<double>(ranks);
}

}  // namespace selvage::detail
