#include "schedule/reduction.hpp"

#include <bit>

#include "base/arithmetic.hpp"

namespace selvage::detail {

namespace {

/// The ranks that combine their partial results, as one of them sees it.
struct ReductionTeam {
  const Decomposition& source;
  bool is_everyone = false;
  Point first = {};   ///< of the box of blocks that the members hold, unless they are all ranks
  Shape counts = {};  ///< of that box
  Index size = 1;
  Index member = 0;
  Index partials = 1;  ///< 0 for a rank that has no part in it

  [[nodiscard]] int rank_of(Index other) const {
    if (is_everyone) return static_cast<int>(other);
    Point block = first;
    for (int a = block.axes() - 1; a >= 0; other /= counts[a--]) block[a] += other % counts[a];
    return source.rank_at(block);
  }
};

/// If all ranks get the result, all are members. Otherwise the members hold the blocks from the first to the
/// last that is not empty on each reduced axis.
ReductionTeam team_of(const Reduction& reduction, const Decomposition& source, int rank) {
  const int axis = reduction.axis;
  const bool has_cells = source.axes() > 0 && product(source.shape()) > 0;
  if (source.axes() == 0 || (!reduction.spread && (axis < 0 || source.axes() == 1)))
    return {.source = source,
            .is_everyone = true,
            .size = has_cells ? source.ranks() : 1,
            .member = has_cells ? rank : 0};
  const std::optional<Point> block = source.block_of(rank);
  if (!block || (axis < 0 && !has_cells)) return {.source = source, .partials = 0};
  ReductionTeam team{source};
  for (int a = 0; a < source.axes(); ++a) {
    const Cuts& cuts = source.cuts(a);
    const Index own = (*block)[a];
    Index first = own;
    Index last = own;
    if (axis < 0 || a == axis) {
      first = cuts.first_block();
      last = cuts.extent() > 0 ? cuts.block_of(cuts.extent() - 1) : first;
      if (own < first || own > last) team.partials = 0;
    } else {
      team.partials *= cuts.at(own + 1) - cuts.at(own);
    }
    team.first.push_back(first);
    team.counts.push_back(last - first + 1);
    team.size *= team.counts[a];
    team.member = team.member * team.counts[a] + own - first;
  }
  return team;
}

/// A binomial tree, with the first member at its root.
std::vector<ReductionRound> rounds_to_first(const ReductionTeam& team) {
  std::vector<ReductionRound> rounds;
  const Index member = team.member;
  for (Index bit = 1; bit < team.size; bit *= 2) {
    if ((member & bit) != 0) {
      rounds.push_back({.to = team.rank_of(member - bit)});
      break;
    }
    if (member + bit < team.size) rounds.push_back({.from = team.rank_of(member + bit)});
  }
  return rounds;
}

/// Recursive doubling among a power of two of the members. Each of the others has a partner stand in.
std::vector<ReductionRound> rounds_to_all(const ReductionTeam& team) {
  const auto doubling = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(team.size)));
  const Index pairs = team.size - doubling;
  const Index member = team.member;
  const bool paired = member < 2 * pairs;
  const int partner = paired ? team.rank_of(member ^ 1) : -1;
  if (paired && member % 2 == 1) return {{.to = partner}, {.from = partner, .replaces = true}};

  std::vector<ReductionRound> rounds;
  if (paired) rounds.push_back({.from = partner});
  const Index place = paired ? member / 2 : member - pairs;
  for (Index bit = 1; bit < doubling; bit *= 2) {
    const Index other = place ^ bit;
    const int peer = team.rank_of(other < pairs ? 2 * other : other + pairs);
    rounds.push_back({.to = peer, .from = peer});
  }
  if (paired) rounds.push_back({.to = partner});
  return rounds;
}

}  // namespace

Index Reduction::partial_bytes() const {
  if (code != Operator::add || !exact || !type.rounds()) return static_cast<Index>(type.size);
  // After the digits comes a word for what they cannot say: infinities, NaN and the sign of zero.
  const int numbers = type.kind == CellType::Kind::complex ? 2 : 1;
  return numbers * (exact_sum_digits(type.size / numbers) + 1) * Index{sizeof(std::uint32_t)};
}

std::vector<ReductionRound> rounds_of(const Reduction& reduction, const Decomposition& source, int rank) {
  const ReductionTeam team = team_of(reduction, source, rank);
  if (team.partials == 0) return {};
  return team.is_everyone || reduction.spread ? rounds_to_all(team) : rounds_to_first(team);
}

std::vector<ReductionRound> all_reduce_rounds(int ranks, int rank) {
  return rounds_of({}, {ranks, {Cuts::even(ranks, ranks)}}, rank);
}

Index partial_count(const Reduction& reduction, const Decomposition& source, int rank) {
  return team_of(reduction, source, rank).partials;
}

}  // namespace selvage::detail
