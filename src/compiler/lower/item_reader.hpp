#pragma once

#include "compiler/lower/items.hpp"

namespace selvage::detail {

/// Makes the readings of items, and notes which nodes they need.
class ItemReader {
 public:
  ItemReader(Staging& staging, Rulebook& rules, std::span<const ProgramOutput> outputs, bool hoisting);

  /// A move's reading of `x`. With `own`, it is the move that gives x, which so is passed whatever the rules.
  [[nodiscard]] Reading moving(Id x, bool own);

  /// A reading of `x` as it lies in memory.
  [[nodiscard]] Reading whole(Id x);

  /// The kernel that gives a fill, an operator's or a map's results, or an update without steps.
  [[nodiscard]] Item kernel(Id id);

  /// The kernel that copies `x`.
  [[nodiscard]] Item copying(Id x);

  /// The value that a kernel would read for `x`.
  [[nodiscard]] Id source_of(Id x) const;

  [[nodiscard]] bool is_needed(Id id) const { return needed_[id]; }
  void need(Id id) { needed_[id] = true; }
  [[nodiscard]] bool is_hoisted(Id id) const { return hoisting_ && staging_.invariant[id]; }

  /// The scalars of fills are values of their own, numbered from the graph's size.
  [[nodiscard]] const std::vector<Id>& literals() const { return literals_; }

 private:
  /// Follows movements from `reading.value` for as long as a kernel, or else a move, can read through them.
  [[nodiscard]] Reading followed(Reading reading, bool for_kernel) const;
  [[nodiscard]] Reading start(Id x) const;
  [[nodiscard]] Reading argument(Id operand, const Shape& shape);
  [[nodiscard]] Reading literal(Id fill);
  Reading used(Reading reading);

  /// Whether `id`, whose every use is by one kernel, may be computed in that kernel.
  [[nodiscard]] bool inlines(Id id, int place, const Point& origin);
  void add_body(Item& item, Id id, int place, const Point& origin);
  void add_chain(Item& item, Id root, int place, const Point& origin);

  Staging& staging_;
  const Graph& graph_;
  Rulebook& rules_;
  bool hoisting_;
  std::vector<int> uses_;
  std::vector<bool> needed_;
  std::vector<Id> literals_;
};

/// Whether its cells are those of its operand in another row-major shape, which no access describes.
[[nodiscard]] bool is_general_reshape(const Graph& graph, const Node& node);

}  // namespace selvage::detail
