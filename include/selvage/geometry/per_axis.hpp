#pragma once

#include <array>
#include <initializer_list>
#include <selvage/geometry/indices.hpp>
#include <span>
#include <vector>

namespace selvage::detail {

/// A list with one item per axis, held by value so that passing it allocates nothing.
template <class Item>
class PerAxis {
 public:
  PerAxis() = default;
  PerAxis(std::initializer_list<Item> items) { assign({items.begin(), items.size()}); }
  PerAxis(const std::vector<Item>& items) { assign(items); }

  [[nodiscard]] static PerAxis filled(int axes, const Item& item) { return std::vector<Item>(axes, item); }

  [[nodiscard]] int axes() const { return size_; }
  Item& operator[](Index axis) { return items_[axis]; }
  const Item& operator[](Index axis) const { return items_[axis]; }
  [[nodiscard]] const Item* begin() const { return items_.data(); }
  [[nodiscard]] const Item* end() const { return items_.data() + size_; }

  friend bool operator==(const PerAxis&, const PerAxis&) = default;

  void push_back(const Item& item) {
    if (size_ == max_axes) refuse_axis_count(size_ + 1, max_axes);
    items_[size_++] = item;
  }

 private:
  void assign(std::span<const Item> items) {
    if (items.size() > max_axes) refuse_axis_count(items.size(), max_axes);
    for (const Item& item : items) push_back(item);
  }

  std::array<Item, max_axes> items_ = {};
  int size_ = 0;
};

}  // namespace selvage::detail
