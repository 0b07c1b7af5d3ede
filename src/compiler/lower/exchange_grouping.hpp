#pragma once

#include <set>

#include "compiler/lower/pipeline.hpp"

namespace selvage::detail {

/// Sorts the moves and loads of one round into exchanges, and within those into fetches.
class ExchangeGrouping {
 public:
  void add(const Rules& rules, StoreId source, Move move, const Use& use, bool is_remote);
  void add(const Rules& rules, const Load& load, std::span<const Use* const> uses, bool is_remote);

  /// Also counts the rules that let them share.
  [[nodiscard]] std::vector<Exchange> finish(const Graph& graph, Rules& rules);

 private:
  /// What an exchange is shared by: the uses of one operand, those of one store, or all.
  using ExchangeKey = std::variant<NodeId, StoreId, std::monostate>;

  /// Moves share a schedule if they have one source and add as many axes. A reshape's is for one target.
  struct FetchKey {
    StoreId source;
    int added_axes = 0;
    StoreId reshaped = StoreId::none;

    friend auto operator<=>(const FetchKey&, const FetchKey&) = default;
  };

  struct Entry {
    Fetch fetch;
    bool is_remote = false;
    std::map<Rule, std::set<NodeId>> operands = {};  ///< by recognizer
  };

  Fetch& fetch_for(const Rules& rules, FetchKey key, std::span<const Use* const> uses, bool is_remote);

  std::map<ExchangeKey, std::map<FetchKey, Entry>> exchanges_;
};

}  // namespace selvage::detail
