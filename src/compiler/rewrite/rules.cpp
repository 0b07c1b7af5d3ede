#include "compiler/rewrite/rules.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace selvage::detail {

namespace {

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
  for (const RuleInfo& info : rule_table) sets.push_back({info.name, {info.rule}});
  return sets;
}

}  // namespace

Rules::Rules(const CompileOptions& options) : reassociate_(options.reassociate) {
  if (options.steps_per_exchange < 0 || options.steps_per_exchange > max_steps_per_exchange) {
    fail("compile: steps_per_exchange is {}; give 1 to {}, or 0 to have it chosen",
         options.steps_per_exchange, max_steps_per_exchange);
  }
  allowed_.fill(options.optimize);
  for (const std::string& name : options.disable) {
    const std::vector<RuleSet> sets = rule_sets();
    const auto found = std::ranges::find(sets, name, &RuleSet::name);
    if (found == sets.end()) {
      std::string known;
      for (const RuleSet& other : sets) known += fmt::format("{}{}", known.empty() ? "" : ", ", other.name);
      fail("compile: there is no rule or set of rules {} to disable; the known ones are {}", in_quotes(name),
           known);
    }
    for (const Rule rule : found->rules) set(rule, false);
  }
}

Rules Rules::muted() const {
  Rules copy = *this;
  copy.trace.reset();
  return copy;
}

}  // namespace selvage::detail
