// The rules' names, which of them may apply, and how often each did. docs/planner.md says what they do.
#pragma once

#include <array>
#include <optional>
#include <selvage/planner/compile_options.hpp>
#include <string>

namespace selvage::detail {

// The second column says whether a rule changes where values lie or what travels. The planner sets those
// rules aside if a plan would send more with them.
#define SELVAGE_RULES(X)               \
  X(reduce_unused_multi_rotate, false) \
  X(reduce_unused_multi_slice, false)  \
  X(reuse_multi_rotate, false)         \
  X(reuse_multi_slice, false)          \
  X(lower_multi_rotate, false)         \
  X(lower_multi_slice, false)          \
  X(share_values, false)               \
  X(drop_zero_shift, true)             \
  X(merge_rotates, true)               \
  X(merge_slices, true)                \
  X(drop_whole_slice, true)            \
  X(slice_of_rotate, true)             \
  X(drop_whole_update, true)           \
  X(slice_of_fill, true)               \
  X(slice_of_empty, true)              \
  X(move_fill, true)                   \
  X(move_empty, true)                  \
  X(move_constant, true)               \
  X(shift_after_elementwise, true)     \
  X(merge_transposes, true)            \
  X(transpose_as_reshape, true)        \
  X(carry_transposes, true)            \
  X(squeeze_expand_dims, true)         \
  X(cancel_reshapes, true)             \
  X(merge_reshapes, true)              \
  X(reduce_rotations, true)            \
  X(reduce_cells, true)                \
  X(merge_point_updates, false)        \
  X(broadcast_operands, true)          \
  X(unroll_axes, true)                 \
  X(split_strides, true)               \
  X(recompute_slabs, true)             \
  X(recompute_reduced, true)           \
  X(carry_slabs, true)                 \
  X(place_values, true)                \
  X(hoist_rotate, false)               \
  X(hoist_slice, false)                \
  X(hoist_invariant, false)            \
  X(recognize_multi_rotate, false)     \
  X(recognize_multi_slice, false)      \
  X(merge_exchanges, false)            \
  X(fuse_shifts, false)                \
  X(fuse_operators, false)             \
  X(fuse_stencils, false)              \
  X(fuse_reductions, false)            \
  X(block_steps, false)

#define SELVAGE_ROW(name, changes_traffic) name,
enum class Rule : std::uint8_t { SELVAGE_RULES(SELVAGE_ROW) };
#undef SELVAGE_ROW

struct RuleInfo {
  Rule rule;
  const char* name;
  bool changes_traffic;
};

#define SELVAGE_ROW(name, changes_traffic) RuleInfo{Rule::name, #name, changes_traffic},
inline constexpr std::array rule_table = {SELVAGE_RULES(SELVAGE_ROW)};
#undef SELVAGE_ROW

[[nodiscard]] inline const char* name_of(Rule rule) { return rule_table[static_cast<int>(rule)].name; }

/// The most steps that share one exchange.
inline constexpr Index max_steps_per_exchange = 256;

class Rules {
 public:
  /// Throws for a name that is not known, or a number of steps out of range.
  explicit Rules(const CompileOptions& options);

  [[nodiscard]] bool allows(Rule rule) const { return allowed_[static_cast<int>(rule)]; }
  [[nodiscard]] bool allows_any() const { return allowed_ != decltype(allowed_){}; }
  void set(Rule rule, bool allowed) { allowed_[static_cast<int>(rule)] = allowed; }
  [[nodiscard]] bool reassociates() const { return reassociate_; }

  /// Counts a use. `describe()` says what happened, and is called only for a trace.
  template <class Describe>
  void fire(Rule rule, const Describe& describe) {
    ++fired_[static_cast<int>(rule)];
    ++total_;
    if (trace) trace->push_back(std::string(name_of(rule)).append(": ").append(describe()));
  }

  [[nodiscard]] Index count(Rule rule) const { return fired_[static_cast<int>(rule)]; }
  [[nodiscard]] Index total() const { return total_; }

  /// A copy, for work whose uses of rules are not to be reported.
  [[nodiscard]] Rules muted() const;

  /// If there is one, it gets a line for each use of a rule.
  std::optional<std::vector<std::string>> trace;

 private:
  std::array<bool, rule_table.size()> allowed_ = {};
  std::array<Index, rule_table.size()> fired_ = {};
  Index total_ = 0;
  bool reassociate_;
};

}  // namespace selvage::detail
