// The rules' names, which of them may apply, and how often each did. docs/planner.md says what they do.
#pragma once

#include <array>
#include <functional>
#include <selvage/planner/compile_options.hpp>
#include <string>

namespace selvage::detail {

enum class Rule : std::uint8_t {
  reduce_unused_multi_rotate,
  reduce_unused_multi_slice,
  reuse_multi_rotate,
  reuse_multi_slice,
  lower_multi_rotate,
  lower_multi_slice,
  share_values,
  // These change where values lie, or what travels.
  drop_zero_shift,
  merge_rotates,
  merge_slices,
  drop_whole_slice,
  slice_of_rotate,
  drop_whole_update,
  slice_of_fill,
  slice_of_empty,
  move_fill,
  move_empty,
  move_constant,
  shift_after_elementwise,
  merge_transposes,
  transpose_as_reshape,
  carry_transposes,
  squeeze_expand_dims,
  cancel_reshapes,
  merge_reshapes,
  reduce_rotations,
  reduce_cells,
  place_values,
  // These do not.
  hoist_rotate,
  hoist_slice,
  hoist_invariant,
  recognize_multi_rotate,
  recognize_multi_slice,
  merge_exchanges,
  fuse_shifts,
  fuse_operators,
  fuse_stencils,
  block_steps
};

inline constexpr int rule_count = static_cast<int>(Rule::block_steps) + 1;

/// The most steps that share one exchange.
inline constexpr Index max_steps_per_exchange = 256;

[[nodiscard]] const char* name_of(Rule rule);

class Rulebook {
 public:
  /// Throws for a name that is not known, or a number of steps out of range.
  explicit Rulebook(const CompileOptions& options);

  [[nodiscard]] bool allows(Rule rule) const { return allowed_[static_cast<int>(rule)]; }
  [[nodiscard]] bool allows_any() const { return allowed_ != decltype(allowed_){}; }
  void set(Rule rule, bool allowed) { allowed_[static_cast<int>(rule)] = allowed; }
  [[nodiscard]] bool reassociates() const { return reassociate_; }

  /// Counts a use. `describe()` says what happened, and is called only for a trace.
  template <class Describe>
  void fire(Rule rule, const Describe& describe) {
    ++fired_[static_cast<int>(rule)];
    ++total_;
    if (trace) trace(std::string(name_of(rule)).append(": ").append(describe()));
  }

  [[nodiscard]] Index count(Rule rule) const { return fired_[static_cast<int>(rule)]; }
  [[nodiscard]] Index total() const { return total_; }

  /// The same rules, for work that is not to be counted or traced.
  [[nodiscard]] Rulebook muted() const;

  /// If set, gets a line for each use of a rule.
  std::function<void(const std::string&)> trace;

 private:
  std::array<bool, rule_count> allowed_ = {};
  std::array<Index, rule_count> fired_ = {};
  Index total_ = 0;
  bool reassociate_;
};

}  // namespace selvage::detail
