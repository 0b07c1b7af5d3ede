#pragma once

#include <functional>
#include <selvage/geometry/box.hpp>
#include <vector>

namespace selvage::detail {

/// A list of boxes in a bounding-volume hierarchy, which finds those that meet a box in logarithmic time.
class BoxTree {
 public:
  /// Calls that get the position of a box in the list.
  using Visit = std::function<void(int)>;

  explicit BoxTree(std::vector<Box> boxes);

  [[nodiscard]] const std::vector<Box>& boxes() const { return boxes_; }
  [[nodiscard]] std::uint64_t digest() const { return digest_; }

  /// Visits each box that shares a cell with `box`.
  void for_each_meeting(const Box& box, const Visit& visit) const;

  /// The cells of `box` that are in none of the boxes, as disjoint boxes.
  [[nodiscard]] std::vector<Box> gaps_in(const Box& box) const;

 private:
  /// The boxes from `first` up to `past` in `order_`. The halves of node n are nodes 2n + 1 and 2n + 2.
  struct Node {
    std::size_t number;
    std::size_t first;
    std::size_t past;

    [[nodiscard]] bool is_leaf() const { return past - first <= 4; }
    [[nodiscard]] Node lower() const { return {2 * number + 1, first, (first + past) / 2}; }
    [[nodiscard]] Node upper() const { return {2 * number + 2, (first + past) / 2, past}; }
  };

  void build(const Node& node);
  void search(const Node& node, const Box& box, const Visit& visit) const;

  std::vector<Box> boxes_;
  std::vector<int> order_;   ///< the boxes that are not empty
  std::vector<Box> bounds_;  ///< of each node
  std::uint64_t digest_ = 0;
};

}  // namespace selvage::detail
