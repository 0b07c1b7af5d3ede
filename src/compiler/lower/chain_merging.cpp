#include "compiler/lower/chain_merging.hpp"

#include <algorithm>
#include <map>

#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

/// A set of offsets from a shard, in the one form that `disjoint_union` gives it.
using OffsetSet = std::vector<Box>;

OffsetSet united(OffsetSet a, const OffsetSet& b) {
  constexpr std::size_t most_boxes = 64;
  a.insert(a.end(), b.begin(), b.end());
  a = disjoint_union(std::move(a));
  return a.size() > most_boxes ? OffsetSet{hull(a)} : a;
}

/// What a kernel reads of an argument, to compute the cells at those offsets.
OffsetSet read_for(const OffsetSet& computed, const Argument& argument) {
  OffsetSet read;
  for (const Box& box : computed) {
    for (const Box& offsets : argument.footprint)
      read.push_back(dilated(moved(box, argument.offsets.start), offsets));
  }
  return read;
}

bool is_plain_chain(const Kernel& kernel) { return kernel.kind == Kernel::Kind::chain && !kernel.window; }

class ChainMerger {
 public:
  ChainMerger(const SweepBody& body, const ChainLimits& limits)
      : body_(body),
        limits_(limits),
        needed_(body.values.size()),
        readers_(body.values.size()),
        group_of_(body.values.size(), -1) {
    for (const Root& root : body.roots) {
      needed_[root.value] = {root.around};
      ++readers_[root.value];
    }
    for (const Kernel& kernel : body.kernels | std::views::reverse) {
      const OffsetSet computed = computed_by(kernel);
      for (const Argument& argument : kernel.arguments) {
        if (argument.kind != Argument::Kind::cells) continue;
        needed_[argument.value] = united(needed_[argument.value], read_for(computed, argument));
        ++readers_[argument.value];
      }
    }
  }

  /// Each kernel joins the first group that takes it, among those that do not run before its arguments are
  /// made.
  std::vector<Kernel> run() {
    for (const Kernel& kernel : body_.kernels) {
      int group = 0;
      for (const Argument& argument : kernel.arguments) {
        if (argument.kind == Argument::Kind::cells) group = std::max(group, group_of_[argument.value]);
      }
      while (group < std::ssize(groups_) && !joins(kernel, group)) ++group;
      if (group == std::ssize(groups_)) groups_.push_back({{&kernel}, kernel, computed_by(kernel)});
      for (const ValueId result : kernel.results) group_of_[result] = group;
    }
    std::vector<Kernel> kernels(groups_.size());
    std::ranges::transform(groups_, kernels.begin(), &MergedGroup::kernel);
    return kernels;
  }

 private:
  struct MergedGroup {
    std::vector<const Kernel*> members;
    Kernel kernel;
    OffsetSet computed;
  };

  [[nodiscard]] OffsetSet computed_by(const Kernel& kernel) const {
    OffsetSet computed;
    for (const ValueId result : kernel.results) computed = united(computed, needed_[result]);
    return computed;
  }

  bool joins(const Kernel& kernel, int number) {
    MergedGroup& group = groups_[number];
    if (!are_compatible(group.kernel, kernel)) return false;
    bool shares = false;
    for (const Argument& argument : kernel.arguments) {
      if (argument.kind != Argument::Kind::cells) continue;
      const bool is_inner = group_of_[argument.value] == number;
      if (is_inner && argument.offsets.read != no_offset(argument.offsets.read.axes())) return false;
      shares = shares || is_inner ||
               std::ranges::count(group.kernel.arguments, argument.value, &Argument::value) > 0;
    }
    if (!shares) return false;
    MergedGroup larger{group.members, {}, united(group.computed, computed_by(kernel))};
    larger.members.push_back(&kernel);
    larger.kernel = merged_kernel(larger.members);
    const bool grows = larger.computed != group.computed || larger.computed != computed_by(kernel);
    if (!fits(larger.kernel) || (grows && !reads_nothing_new(larger.kernel, larger.computed))) return false;
    group = std::move(larger);
    return true;
  }

  [[nodiscard]] bool are_compatible(const Kernel& first, const Kernel& second) const {
    const BodyValue& a = body_.values[first.results.front()];
    const BodyValue& b = body_.values[second.results.front()];
    return is_plain_chain(first) && is_plain_chain(second) && first.demand == second.demand &&
           a.shape == b.shape &&
           std::ranges::equal(a.boundaries, b.boundaries, {}, &AxisBoundary::period, &AxisBoundary::period);
  }

  [[nodiscard]] bool fits(const Kernel& kernel) const {
    return std::ssize(kernel.results) <= limits_.results &&
           std::ssize(kernel.arguments) <= limits_.arguments &&
           std::ssize(kernel.chain.instructions) <= limits_.instructions;
  }

  [[nodiscard]] bool reads_nothing_new(const Kernel& kernel, const OffsetSet& computed) const {
    return std::ranges::all_of(kernel.arguments, [&](const Argument& argument) {
      return argument.kind != Argument::Kind::cells ||
             united(needed_[argument.value], read_for(computed, argument)) == needed_[argument.value];
    });
  }

  [[nodiscard]] bool are_equal(const Argument& a, const Argument& b) const {
    if (a.kind != b.kind) return false;
    return a.kind == Argument::Kind::scalar
               ? body_.scalars[a.scalar] == body_.scalars[b.scalar]
               : a.value == b.value && a.offsets.read == b.offsets.read && a.offsets.reach == b.offsets.reach;
  }

  [[nodiscard]] Kernel merged_kernel(std::span<const Kernel* const> members) const {
    Kernel result{.kind = Kernel::Kind::chain, .demand = members.front()->demand};
    const auto number_of = [&](const Argument& argument) {
      return static_cast<int>(
          std::ranges::find_if(result.arguments,
                               [&](const Argument& known) { return are_equal(known, argument); }) -
          result.arguments.begin());
    };
    std::map<ValueId, int> inner_reads;
    for (const Kernel* member : members) {
      for (std::size_t a = 0; a < member->arguments.size(); ++a) {
        const Argument& argument = member->arguments[a];
        if (inner_reads.contains(argument.value)) {
          ++inner_reads[argument.value];
        } else if (number_of(argument) == std::ssize(result.arguments)) {
          result.arguments.push_back(argument);
          result.chain.arguments.push_back(member->chain.arguments[a]);
        }
      }
      inner_reads[member->results.front()] = 0;
    }
    std::map<ValueId, int> made;
    for (const Kernel* member : members) {
      std::vector<int> terms;
      terms.reserve(member->arguments.size() + member->chain.instructions.size());
      for (const Argument& argument : member->arguments)
        terms.push_back(made.contains(argument.value) ? made[argument.value] : number_of(argument));
      for (Chain::Instruction instruction : member->chain.instructions) {
        for (int& term : instruction.terms) term = term < 0 ? term : terms[term];
        for (int& term : instruction.addends) term = terms[term];
        terms.push_back(static_cast<int>(result.arguments.size() + result.chain.instructions.size()));
        result.chain.instructions.push_back(instruction);
      }
      const ValueId value = member->results.front();
      made[value] = terms.back();
      if (inner_reads[value] == readers_[value]) continue;
      result.results.push_back(value);
      result.chain.results.push_back(terms.back());
    }
    return result;
  }

  const SweepBody& body_;
  ChainLimits limits_;
  IdVector<ValueId, OffsetSet> needed_;
  IdVector<ValueId, int> readers_;  ///< arguments and roots
  IdVector<ValueId, int> group_of_;
  std::vector<MergedGroup> groups_;
};

}  // namespace

void merge_chains(SweepBody& body, const ChainLimits& limits) {
  if (limits.allow_merging() && body.kernels.size() > 1 && !body.values.front().shape.empty())
    body.kernels = ChainMerger(body, limits).run();
}

}  // namespace selvage::detail
