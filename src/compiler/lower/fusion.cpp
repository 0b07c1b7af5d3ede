#include "compiler/lower/fusion.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "compiler/graph/printing.hpp"
#include "compiler/lower/bounds.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

/// Work that no array waits for has heights from here on, so that it holds back none of the work on arrays.
constexpr int trailing_height = -(1 << 28);
constexpr int no_users = trailing_height - 1;
/// Partial results have multiples of this as their height. Those whose totals go through more or fewer
/// scalars then still share a sweep, and an all-reduce.
constexpr int partial_height = 16;

class Fuser {
 public:
  Fuser(LoweringState& state, Rules& rules, const Pipeline& pipeline, Purpose purpose,
        const StateBoundaries& next_step)
      : state_(state),
        placing_(state.placing),
        tables_(*state.graph.tables),
        rules_(rules),
        pipeline_(pipeline),
        next_step_(next_step),
        is_block_(purpose == Purpose::block),
        most_stages_(thresholds.most_kernels * (state.chain_limits.allow_merging() ? 8 : 1)),
        users_(pipeline.values.size()) {
    fusion_.boundaries.resize(pipeline.values.size());
    fusion_.is_root.resize(pipeline.values.size());
  }

  Fusion run() {
    for (const StageId id : pipeline_.stages.ids()) {
      const Stage& stage = pipeline_.stages[id];
      const std::optional<Membership> joined = join_users(stage);
      fusion_.members.add(joined ? *joined : start_root(stage));
      fusion_.groups[fusion_.members[id].group].stages.push_back(id);
      for (const Use& use : stage.uses) {
        if (use.kind != Argument::Kind::position) users_[use.value].emplace_back(id, &use);
      }
    }
    return std::move(fusion_);
  }

 private:
  [[nodiscard]] GridId grid_of(const Stage& stage) const {
    return pipeline_.values[stage.results.front()].grid;
  }
  [[nodiscard]] const Shape& shape_of(StageValueId value) const {
    return tables_[pipeline_.values[value].grid].shape();
  }
  [[nodiscard]] NodeId node_of(const Stage& stage) const {
    return pipeline_.values[stage.results.front()].node;
  }
  [[nodiscard]] bool may_trail(const Stage& stage) const {
    return shape_of(stage.results.front()).empty() ||
           (!state_.parts.is_after.empty() && state_.parts.is_after[node_of(stage)]);
  }
  [[nodiscard]] std::optional<Companion> as_root_of(GridId grid, const Stage& stage) const {
    return companion_of(tables_, grid, grid_of(stage), state_.anchors[node_of(stage)]);
  }
  [[nodiscard]] int height_of(const Stage& stage) const {
    const int height = first_users(stage).second + 1;
    if (height <= 0 && may_trail(stage)) return height;
    // Nothing uses what an output's move writes, so the kernels before that move may still share the last
    // sweep.
    if (stage.kind != Stage::Kind::kernel) return std::max(height, -1);
    return stage.kernel.kind == Kernel::Kind::partial
               ? static_cast<int>(round_up(std::max(height, 0), partial_height))
               : std::max(height, 0);
  }
  [[nodiscard]] bool is_full(GroupId group) const {
    return !is_block_ && std::ssize(fusion_.groups[group].stages) >= most_stages_;
  }

  /// The group of the users that run first, if there is just one, and the height of those users.
  [[nodiscard]] std::pair<GroupId, int> first_users(const Stage& stage) const {
    GroupId group = GroupId::none;
    int height = no_users;
    for (const StageValueId result : stage.results) {
      for (const auto& [user, use] : users_[result]) {
        const GroupId theirs = fusion_.members[user].group;
        if (fusion_.groups[theirs].height == height && group != theirs) group = GroupId::none;
        if (fusion_.groups[theirs].height > height) group = theirs;
        height = std::max(height, fusion_.groups[theirs].height);
      }
    }
    return {group, height};
  }

  /// Starts a value's boundaries with those that the next step needs.
  void reset_boundaries(StageValueId value, bool for_next_step) {
    const auto known = for_next_step ? next_step_.find(pipeline_.values[value].store) : next_step_.end();
    fusion_.boundaries[value] =
        known != next_step_.end() ? known->second : AxisBoundaries::filled(shape_of(value).axes(), {});
  }

  bool add_boundaries(StageValueId value, const std::optional<AxisBoundaries>& more) {
    const std::optional<AxisBoundaries> both = more ? merged(fusion_.boundaries[value], *more) : more;
    if (both) fusion_.boundaries[value] = *both;
    return both.has_value();
  }

  /// Adds what the users in `member.group` need of a value. False if they cannot agree.
  bool serve_users(StageValueId value, Membership& member) {
    reset_boundaries(value, true);
    fusion_.is_root[value] = pipeline_.values[value].store != StoreId::none;
    for (const auto& [user, use] : users_[value]) {
      const Membership& theirs = fusion_.members[user];
      if (theirs.group != member.group) {
        fusion_.is_root[value] = true;
        continue;
      }
      if (pipeline_.stages[user].kind != Stage::Kind::kernel || use->kind != Argument::Kind::cells ||
          !add_boundaries(value, boundaries_for(*use, shape_of(value), theirs.periods))) {
        return false;
      }
      const Box reach = offsets_of(tables_, *use, shape_of(value)).reach;
      member.around = hull(member.around, dilated(theirs.around, reach));
      member.feeds_stencil = member.feeds_stencil || theirs.feeds_stencil || reach != no_offset(reach.axes());
    }
    return true;
  }

  /// Gives all results of a stage one period on each axis. False if their walls or the stage's uses do not
  /// allow it.
  bool share_periods(const Stage& stage, Membership& member) {
    AxisBoundaries periodic;
    member.periods = {};
    for (int a = 0; a < tables_[grid_of(stage)].axes(); ++a) {
      Index period = 0;
      for (const StageValueId result : stage.results)
        period = std::max(period, fusion_.boundaries[result][a].period);
      periodic.push_back({period});
      member.periods.push_back(period);
    }
    return std::ranges::all_of(stage.results,
                               [&](StageValueId result) { return add_boundaries(result, periodic); }) &&
           std::ranges::all_of(stage.uses, [&](const Use& use) {
             return stage.kind != Stage::Kind::kernel || use.kind != Argument::Kind::cells ||
                    boundaries_for(use, shape_of(use.value), member.periods);
           });
  }

  std::optional<Membership> join_users(const Stage& stage) {
    Membership member{first_users(stage).first};
    if (stage.kind != Stage::Kind::kernel || member.group == GroupId::none || is_full(member.group))
      return {};
    if (fusion_.groups[member.group].height < 0 && !may_trail(stage)) return {};
    if (!std::ranges::all_of(stage.results, [&](StageValueId result) { return serve_users(result, member); }))
      return {};
    const GridId grid = fusion_.groups[member.group].grid;
    if (std::ranges::any_of(stage.results,
                            [&](StageValueId result) -> bool { return fusion_.is_root[result]; })) {
      const std::optional<Companion> root = as_root_of(grid, stage);
      if (!root) return {};
      member.as_root = *root;
      member.around = hull(member.around, root->around);
    }
    const Rule rule = member.feeds_stencil ? Rule::fuse_stencils : Rule::fuse_operators;
    const bool is_wide = std::ranges::any_of(member.around.shape(),
                                             [](Index extent) { return extent > thresholds.near_cells + 1; });
    if (!rules_.allows(rule) || (is_wide && !is_block_) || !share_periods(stage, member)) return {};
    const std::optional<Distance> distance =
        is_block_ ? Distance::local : placing_.pull(tables_, rules_, grid, member.around, grid_of(stage));
    if (!distance) return {};
    const auto describe = [&] {
      return name_of(pipeline_.values[stage.results.front()].node) +
             " is computed in the sweep that reads it";
    };
    rules_.fire(rule, describe);
    if (distance != Distance::local) rules_.fire(Rule::place_values, describe);
    return member;
  }

  /// Puts a stage whose results are stored into a group that runs before all its users.
  Membership start_root(const Stage& stage) {
    const bool is_kernel = stage.kind == Stage::Kind::kernel;
    Membership member{.around = no_offset(tables_[grid_of(stage)].axes())};
    for (const bool for_next_step : {true, false}) {
      for (const StageValueId result : stage.results) {
        reset_boundaries(result, for_next_step);
        fusion_.is_root[result] =
            !is_kernel || pipeline_.values[result].store != StoreId::none || !users_[result].empty();
      }
      if (share_periods(stage, member)) break;
    }
    const int height = height_of(stage);
    const bool shares = is_kernel && rules_.allows(Rule::fuse_operators);
    std::vector<GroupId>& open = open_sweeps_[height];
    std::erase_if(open, [&](GroupId group) { return is_full(group); });
    for (const GroupId group : shares ? open : std::span<GroupId>()) {
      if (const std::optional<Companion> root = as_root_of(fusion_.groups[group].grid, stage))
        return {group, root->around, member.periods, false, *root};
    }
    // A slab starts a sweep of the whole that it belongs to, which the work on that whole can join.
    const GridId whole = shares ? state_.anchors[node_of(stage)].grid : GridId::none;
    const GridId grid = whole != GridId::none && as_root_of(whole, stage) ? whole : grid_of(stage);
    member.as_root = as_root_of(grid, stage).value();
    member.around = member.as_root.around;
    member.group = fusion_.groups.add({.height = height, .grid = grid});
    if (shares && std::ssize(open) < thresholds.most_kernels) open.push_back(member.group);
    return member;
  }

  const LoweringState& state_;
  Placing& placing_;
  const Tables& tables_;
  Rules& rules_;
  const Pipeline& pipeline_;
  const StateBoundaries& next_step_;
  bool is_block_;
  Index most_stages_;  ///< of a sweep; several become one kernel if chains are merged
  PerValue<std::vector<std::pair<StageId, const Use*>>> users_;
  std::map<int, std::vector<GroupId>> open_sweeps_;  ///< by height
  Fusion fusion_;
};

}  // namespace

Fusion fuse(LoweringState& state, Rules& rules, const Pipeline& pipeline, Purpose purpose,
            const StateBoundaries& next_step) {
  return Fuser(state, rules, pipeline, purpose, next_step).run();
}

}  // namespace selvage::detail
