#include "compiler/lower/exchange_grouping.hpp"

#include "base/text.hpp"
#include "compiler/procedure/fetches.hpp"

namespace selvage::detail {

Fetch& ExchangeGrouping::fetch_for(const Rules& rules, FetchKey key, std::span<const Use* const> uses,
                                   bool is_remote) {
  ExchangeKey exchange = std::monostate();
  if (!rules.allows(Rule::merge_exchanges)) exchange = key.source;
  if (uses.front()->travels_alone(rules)) exchange = uses.front()->operand;
  Entry& entry = exchanges_[exchange].try_emplace(key, Entry{{key.source}}).first->second;
  entry.is_remote = entry.is_remote || is_remote;
  for (const Use* use : uses) {
    if (use->recognizer) entry.operands[*use->recognizer].insert(use->operand);
  }
  return entry.fetch;
}

void ExchangeGrouping::add(const Rules& rules, StoreId source, Move move, const Use& use, bool is_remote) {
  const FetchKey key = move.kind == Move::Kind::reshape || move.across ? FetchKey{source, 0, move.target}
                                                                       : FetchKey{source, added_axes(move)};
  fetch_for(rules, key, std::array{&use}, is_remote).moves.push_back(std::move(move));
}

void ExchangeGrouping::add(const Rules& rules, const Load& load, std::span<const Use* const> uses,
                           bool is_remote) {
  fetch_for(rules, {load.loaded().value->store}, uses, is_remote).loads.push_back(load);
}

std::vector<Exchange> ExchangeGrouping::finish(const Graph& graph, Rules& rules) {
  std::vector<Exchange> result;
  for (auto& [key, entries] : exchanges_) {
    int remote = 0;
    Exchange& exchange = result.emplace_back();
    for (auto& keyed : entries) {
      Entry& entry = keyed.second;
      for (const auto& recognized : entry.operands) {
        if (recognized.second.size() < 2) continue;
        rules.fire(recognized.first, [&] {
          return fmt::format("{} readings of {} become one", recognized.second.size(),
                             graph.stores[entry.fetch.source].name);
        });
      }
      remote += entry.is_remote ? 1 : 0;
      exchange.push_back(std::move(entry.fetch));
    }
    if (remote > 1 && rules.allows(Rule::merge_exchanges))
      rules.fire(Rule::merge_exchanges, [&] { return fmt::format("{} values share an exchange", remote); });
  }
  return result;
}

}  // namespace selvage::detail
