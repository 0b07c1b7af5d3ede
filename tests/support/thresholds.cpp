#include "support/thresholds.hpp"

#include <array>
#include <bit>

#include "base/thresholds.hpp"
#include "kernels/device/queue.hpp"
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
Thresholds drawn_thresholds(std::uint64_t seed, Index cap) {
  Random random(~seed);
  const Index thirds = random.between(0, 3);
  const Index ceiling = Index{1} << random.between(4, 12);
  auto members = std::bit_cast<Members>(Thresholds());
  for (Index& member : members) {
    if (member > 0 && random.between(1, 3) <= thirds)
      member = of_any_order(random, std::min(member, ceiling));
    member = std::min(member, cap);
  }
  auto drawn = std::bit_cast<Thresholds>(members);
  drawn.vector_bytes = thirds == 0 ? Thresholds().vector_bytes : Index{16} << random.between(0, 2);
  const bool has_real_threads = detail::host_launcher != nullptr;
  if (thirds > 0 && (random.one_in(2) || has_real_threads)) drawn.pretended_threads = random.between(2, 4);
  return drawn;
}

}  // namespace

RandomThresholds::RandomThresholds(std::uint64_t seed, Index cap) {
  detail::thresholds = drawn_thresholds(seed, cap);
  testing::Message text;
  text << "thresholds, in the order of their members:";
  for (const Index member : std::bit_cast<Members>(detail::thresholds)) text << ' ' << member;
  trace_.emplace(__FILE__, __LINE__, text);
}

RandomThresholds::~RandomThresholds() { detail::thresholds = {}; }

std::vector<Index> rising_caps(std::uint64_t seed) {
  std::vector<Index> caps;
  for (auto cap = static_cast<Index>(4 + seed % 8); cap <= 2048; cap += cap / 8 + 1) caps.push_back(cap);
  return caps;
}

}  // namespace selvage::test
