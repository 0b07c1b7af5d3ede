#include "exchange/reduction_tree.hpp"

namespace selvage::detail {

namespace {

/// Sends the bytes in slot 0, and receives others into slot 1.
Transfer transfer_of_round(const ReductionRound& round, Index bytes, Space space) {
  const std::vector<Region> all = {Region{Stride{0, 1, bytes}}};
  auto schedule = std::make_shared<Schedule>();
  if (round.to >= 0) schedule->sends.push_back({round.to, all, {}});
  if (round.from >= 0)
    schedule->receives.push_back({round.from, all, {{.runs = {Run{.count = bytes}}, .region = 0}}});
  const Box box{Point{0}, Point{bytes}};
  return {.schedule = std::move(schedule),
          .type = {1},
          .space = space,
          .source = Placement::dense(0, box, 1),
          .targets = {Placement::dense(1, box, 1)}};
}

}  // namespace

ReductionTree::ReductionTree(const ReductionSetting& setting, std::span<const ReductionRound> rounds,
                             Index bytes) {
  for (const ReductionRound& round : rounds) {
    auto route = std::make_shared<Route>(setting.call, setting.context,
                                         std::vector{transfer_of_round(round, bytes, setting.space())}, 2,
                                         setting.signature);
    if (!rounds_.empty()) route->continue_exchange();
    Flight::of(route).reset();
    rounds_.push_back({std::move(route), round.from >= 0 && !round.replaces});
    if (rounds_.back().merges) received_.reserve(bytes);
  }
}

}  // namespace selvage::detail
