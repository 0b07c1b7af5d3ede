#include "schedule/reduction.hpp"

#include <bit>

#include "base/arithmetic.hpp"

namespace selvage::detail {

namespace {

/// The ranks whose partial results meet, as one of them sees it. They are all ranks, if all get the result.
/// Otherwise they hold a box of blocks, from the first to the last that is not empty on each reduced axis.
class ReductionTeam {
 public:
  ReductionTeam(const Reduction& reduction, const Decomposition& source, int rank)
      : source_(source),
        everyone_(source.axes() == 0 || (!reduction.spread && (reduction.axis < 0 || source.axes() == 1))) {
    if (everyone_) {
      const bool travels = source.axes() > 0 && product(source.shape()) > 0;
      size_ = travels ? source.ranks() : 1;
      member_ = travels ? rank : 0;
      partials_ = 1;
    } else if (const auto block = source.block_of(rank)) {
      join(reduction.axis, *block);
    }
  }

  [[nodiscard]] bool is_everyone() const { return everyone_; }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index member() const { return member_; }

  /// 0 for a rank that has no part in it.
  [[nodiscard]] Index partials() const { return partials_; }

  [[nodiscard]] int rank_of(Index member) const {
    if (everyone_) return static_cast<int>(member);
    Point block = first_;
    for (int a = block.axes() - 1; a >= 0; member /= counts_[a--]) block[a] += member % counts_[a];
    return source_.rank_at(block);
  }

 private:
  void join(int axis, const Point& block) {
    partials_ = 1;
    for (int a = 0; a < block.axes(); ++a) {
      const Cuts& cuts = source_.cuts(a);
      Index first = block[a];
      Index last = block[a];
      if (axis < 0 || a == axis) {
        first = cuts.first_block();
        last = cuts.extent() > 0 ? cuts.block_of(cuts.extent() - 1) : first;
        if (block[a] < first || block[a] > last) partials_ = 0;
      } else {
        partials_ *= cuts.at(first + 1) - cuts.at(first);
      }
      first_.push_back(first);
      counts_.push_back(last - first + 1);
      size_ *= counts_[a];
      member_ = member_ * counts_[a] + block[a] - first;
    }
    if (axis < 0 && product(source_.shape()) == 0) partials_ = 0;
  }

  const Decomposition& source_;
  bool everyone_;
  Point first_;
  Shape counts_;
  Index size_ = 1;
  Index member_ = 0;
  Index partials_ = 0;
};

/// A binomial tree, with the first member at its root.
std::vector<ReductionRound> rounds_to_first(const ReductionTeam& team) {
  std::vector<ReductionRound> rounds;
  const Index member = team.member();
  for (Index bit = 1; bit < team.size(); bit *= 2) {
    if ((member & bit) != 0) {
      rounds.push_back({.to = team.rank_of(member - bit)});
      break;
    }
    if (member + bit < team.size()) rounds.push_back({.from = team.rank_of(member + bit)});
  }
  return rounds;
}

/// Recursive doubling among a power of two of the members. Each of the others has a partner stand in.
std::vector<ReductionRound> rounds_to_all(const ReductionTeam& team) {
  const auto doubling = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(team.size())));
  const Index pairs = team.size() - doubling;
  const Index member = team.member();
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
  const ReductionTeam team(reduction, source, rank);
  if (team.partials() == 0) return {};
  return team.is_everyone() || reduction.spread ? rounds_to_all(team) : rounds_to_first(team);
}

Index partial_count(const Reduction& reduction, const Decomposition& source, int rank) {
  return ReductionTeam(reduction, source, rank).partials();
}

}  // namespace selvage::detail
