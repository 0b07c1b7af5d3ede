#include "runtime/twins.hpp"

#include <algorithm>

#include "compiler/graph/repeats.hpp"

namespace selvage::detail {

void Twins::add(const Sweep& sweep, const BoundSweep& bound) {
  if (!bound.twinned().empty()) handovers_[&bound];
  if (!bound.keeps_addresses()) return;
  for (const BodyValue& value : sweep.body->values) {
    if (value.store != StoreId::none) pinned_.insert(graph_.owner(value.store));
  }
  for (const Root& root : sweep.body->roots) pinned_.insert(graph_.owner(root.store));
}

void Twins::assign() {
  const auto prepare_copy = [&](StoreId store) {
    const Layout& layout = buffers_.layouts()[store];
    const Box cells = without_repeats(layout.box, graph_.stores[store].repeated);
    std::vector<Loop> loops(cells.axes());
    for (int a = 0; a < cells.axes(); ++a) loops[a] = {cells.extent(a), layout.strides[a], layout.strides[a]};
    copies_.try_emplace(store, "selvage::twin", loops, graph_.stores[store].type, default_space());
  };
  for (auto& [bound, handover] : handovers_) {
    is_away_.resize(graph_.stores.size());
    std::map<StoreId, std::vector<StoreId>> by_owner;
    for (const StoreId store : bound->twinned()) by_owner[graph_.owner(store)].push_back(store);
    for (const auto& [owner, stores] : by_owner) {
      buffers_.add_twin(owner);
      Index written = 0;
      for (const StoreId store : stores) written += buffers_.layouts()[store].box.size();
      if (graph_.stores[owner].role == Store::Role::borrowed && !pinned_.contains(owner) &&
          written == buffers_.layouts()[owner].box.size()) {
        handover.alternated.push_back(owner);
      } else {
        handover.copied.insert(handover.copied.end(), stores.begin(), stores.end());
      }
    }
    std::ranges::for_each(handover.alternated, prepare_copy);
    std::ranges::for_each(handover.copied, prepare_copy);
  }
}

bool Twins::only_alternates(const BoundSweep& bound) const {
  return !handovers_.contains(&bound) || handovers_.at(&bound).copied.empty();
}

void Twins::copy_from_twin(const Queue& queue, StoreId store) {
  MovableCopy& copy = copies_.at(store);
  if (!copy.empty()) copy.run(queue, buffers_.address(store), buffers_.twin_address(store));
}

void Twins::take_over(const Queue& queue, const BoundSweep& bound) {
  const auto found = handovers_.find(&bound);
  if (found == handovers_.end()) return;
  for (const StoreId store : found->second.copied) copy_from_twin(queue, store);
  for (const StoreId store : found->second.alternated) {
    buffers_.swap_with_twin(store);
    is_away_[store] = !is_away_[store];
  }
}

void Twins::bring_home(const Queue& queue) {
  for (const StoreId store : is_away_.ids()) {
    if (!is_away_[store]) continue;
    is_away_[store] = false;
    buffers_.swap_with_twin(store);
    copy_from_twin(queue, store);
  }
}

}  // namespace selvage::detail
