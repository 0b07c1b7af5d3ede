// Typed ids. Each kind of id is an `enum class` with the member `none = -1`, so one cannot be mistaken for
// another.
#pragma once

#include <ranges>
#include <vector>

namespace selvage::detail {

template <class Id>
concept TypedId = static_cast<int>(Id::none) == -1;

[[nodiscard]] constexpr int index_of(TypedId auto id) { return static_cast<int>(id); }

/// A vector that is indexed by one kind of id.
template <TypedId Id, class Item>
class IdVector : public std::vector<Item> {
 public:
  using std::vector<Item>::vector;

  decltype(auto) operator[](Id id) { return std::vector<Item>::operator[](index_of(id)); }
  decltype(auto) operator[](Id id) const { return std::vector<Item>::operator[](index_of(id)); }

  Id add(Item item) {
    this->push_back(std::move(item));
    return static_cast<Id>(this->size() - 1);
  }

  /// The ids of the items that it has now, in ascending order.
  [[nodiscard]] auto ids() const {
    return std::views::iota(0, static_cast<int>(this->size())) |
           std::views::transform([](int index) { return static_cast<Id>(index); });
  }
};

}  // namespace selvage::detail
