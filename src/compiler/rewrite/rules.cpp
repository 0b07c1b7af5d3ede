#include "compiler/rewrite/rules.hpp"

#include <algorithm>

#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

constexpr const char* rule_names[] = {"reduce_unused_multi_rotate",
                                      "reduce_unused_multi_slice",
                                      "reuse_multi_rotate",
                                      "reuse_multi_slice",
                                      "lower_multi_rotate",
                                      "lower_multi_slice",
                                      "share_values",
                                      "drop_zero_shift",
                                      "merge_rotates",
                                      "merge_slices",
                                      "drop_whole_slice",
                                      "slice_of_rotate",
                                      "drop_whole_update",
                                      "slice_of_fill",
                                      "slice_of_empty",
                                      "move_fill",
                                      "move_empty",
                                      "move_constant",
                                      "shift_after_elementwise",
                                      "merge_transposes",
                                      "transpose_as_reshape",
                                      "carry_transposes",
                                      "squeeze_expand_dims",
                                      "cancel_reshapes",
                                      "merge_reshapes",
                                      "reduce_rotations",
                                      "reduce_cells",
                                      "place_values",
                                      "hoist_rotate",
                                      "hoist_slice",
                                      "hoist_invariant",
                                      "recognize_multi_rotate",
                                      "recognize_multi_slice",
                                      "merge_exchanges",
                                      "fuse_shifts",
                                      "fuse_operators",
                                      "fuse_stencils",
                                      "block_steps"};
static_assert(std::size(rule_names) == rule_count);

struct RuleSet {
  const char* name;
  std::vector<Rule> rules;
};

std::vector<RuleSet> rule_sets() {
  using enum Rule;
  std::vector<RuleSet> sets = {
      {"multi_rotate_opt", {recognize_multi_rotate, reduce_unused_multi_rotate, reuse_multi_rotate}},
      {"multi_slice_opt", {recognize_multi_slice, reduce_unused_multi_slice, reuse_multi_slice}},
      {"multi_rotate_licm", {hoist_rotate}},
      {"multi_slice_licm", {hoist_slice}}};
  for (int rule = 0; rule < rule_count; ++rule) sets.push_back({rule_names[rule], {static_cast<Rule>(rule)}});
  return sets;
}

}  // namespace

const char* name_of(Rule rule) { return rule_names[static_cast<int>(rule)]; }

Rulebook::Rulebook(const CompileOptions& options) : reassociate_(options.reassociate) {
  if (options.steps_per_exchange < 0 || options.steps_per_exchange > max_steps_per_exchange) {
    fail("compile: steps_per_exchange is {}; give 1 to {}, or 0 to have it chosen",
         options.steps_per_exchange, max_steps_per_exchange);
  }
  allowed_.fill(options.optimize);
  for (const std::string& name : options.disable) {
    const std::vector<RuleSet> sets = rule_sets();
    const auto set = std::ranges::find(sets, name, &RuleSet::name);
    if (set == sets.end()) {
      std::string known;
      for (const RuleSet& other : sets) known += fmt::format("{}{}", known.empty() ? "" : ", ", other.name);
      fail("compile: there is no rule or set of rules {} to disable; the known ones are {}", in_quotes(name),
           known);
    }
    for (const Rule rule : set->rules) allowed_[static_cast<int>(rule)] = false;
  }
}

Rulebook Rulebook::muted() const {
  Rulebook copy = *this;
  copy.trace = nullptr;
  return copy;
}

}  // namespace selvage::detail
