#include "support/thresholds.hpp"

#include <array>
#include <bit>

#include "geometry/thresholds.hpp"
#include "support/random.hpp"

namespace selvage::test {

namespace {

using detail::Thresholds;

/// Thresholds are drawn as a plain array, so that none can be forgotten.
using Members = std::array<Index, sizeof(Thresholds) / sizeof(Index)>;

/// From 1 to `most`. Each power of two is as likely as any other.
Index of_any_order(Random& random, Index most) {
  const Index least = Index{1} << random.between(0, std::bit_width(static_cast<std::uint64_t>(most)) - 1);
  return random.between(least, std::min(2 * least - 1, most));
}

/// A seed lowers a third of the members, two thirds or all, since some paths need several to be low, and
/// others need some to stay high.
Thresholds drawn_thresholds(std::uint64_t seed) {
  Random random(~seed);
  const Index thirds = random.between(0, 3);
  if (thirds == 0) return {};
  const Index ceiling = Index{1} << random.between(4, 12);
  auto members = std::bit_cast<Members>(Thresholds());
  for (Index& member : members) {
    if (member > 0 && random.between(1, 3) <= thirds)
      member = of_any_order(random, std::min(member, ceiling));
  }
  auto drawn = std::bit_cast<Thresholds>(members);
  drawn.vector_bytes = Index{16} << random.between(0, 2);
  drawn.pretended_threads = random.between(0, 4);
  return drawn;
}

}  // namespace

RandomThresholds::RandomThresholds(std::uint64_t seed) {
  detail::thresholds = drawn_thresholds(seed);
  testing::Message text;
  text << "thresholds, in the order of their members:";
  for (const Index member : std::bit_cast<Members>(detail::thresholds)) text << ' ' << member;
  trace_.emplace(__FILE__, __LINE__, text);
}

RandomThresholds::~RandomThresholds() { detail::thresholds = {}; }

}  // namespace selvage::test
