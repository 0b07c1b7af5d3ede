// Decomposition::choose: how many ranks go along each axis.
#include <algorithm>
#include <map>
#include <tuple>

#include "base/arithmetic.hpp"
#include "geometry/decomposition.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

/// A face across the contiguous axis has one cell in each row, so packing it reads a cache line for each
/// cell.
constexpr double strided_face_weight = 2;

/// Sending a cell within a node costs about as much as updating this many.
constexpr double cells_per_face_cell = 8;

/// A face that goes to another node costs this much more, since a node's ranks share its link.
constexpr double crossing_face_weight = 8;

/// Tries every way to share the ranks among the free axes. A tie gives more to those far from the contiguous
/// one.
class Search {
 public:
  Search(const Shape& shape, const Shape& fixed, Index ranks, const NodeMap& nodes, bool column_major)
      : shape_(shape),
        fixed_(fixed),
        layout_(fixed),
        ranks_(ranks),
        nodes_(nodes),
        column_major_(column_major) {
    for (Index& extent : shape_) extent = std::max<Index>(extent, 1);
    for (Index d = 1; d * d <= ranks; ++d) {
      if (ranks % d != 0) continue;
      divisors_.push_back(d);
      if (d * d != ranks) divisors_.push_back(ranks / d);
    }
    std::ranges::sort(divisors_);
    if (!column_major) std::ranges::reverse(divisors_);
    share(0, ranks, {});
  }

  [[nodiscard]] const std::optional<Shape>& best() const { return best_; }

 private:
  /// A layout is judged first by how many ranks get cells, and then by its largest shard and that shard's
  /// faces.
  using Cost = std::tuple<double, double>;

  /// The cost so far of a partial layout, in which only the first axes have their ranks.
  struct Start {
    double busy = 1;
    double cells = 1;
    double faces_per_cell = 0;

    [[nodiscard]] Cost cost() const { return {-busy, cells * (1 + cells_per_face_cell * faces_per_cell)}; }
  };

  /// Whether a layout that starts so could beat the best, if the later axes were cut evenly and had no faces.
  [[nodiscard]] bool is_promising(Start start, int axis, Index ranks) const {
    constexpr double rounding = 1e-9;
    const Index later = product(std::span<const Index>(shape_).subspan(axis));
    start.busy *= static_cast<double>(std::min(later, ranks));
    start.cells *= static_cast<double>(ceil_div(later, ranks)) * (1 - rounding);
    return !best_ || start.cost() < best_cost_;
  }

  double crossing_share(Index stride, Index count) {
    if (nodes_.count == 1) return 0;
    const auto [entry, fresh] = crossing_shares_.try_emplace({stride, count});
    if (fresh) entry->second = nodes_.crossing_share(ranks_, stride, count);
    return entry->second;
  }

  void share(int axis, Index ranks, const Start& start) {
    if (axis + 1 == shape_.axes()) return give(axis, ranks, 1, start);
    if (!is_promising(start, axis, ranks)) return;
    for (const Index count : divisors_) {
      if (count <= ranks && ranks % count == 0) give(axis, count, ranks / count, start);
    }
  }

  /// Gives an axis `count` ranks, and the later axes `rest`.
  void give(int axis, Index count, Index rest, Start start) {
    if (fixed_[axis] != 0 && fixed_[axis] != count) return;
    const bool is_last = axis + 1 == shape_.axes();
    const auto length = static_cast<double>(ceil_div(shape_[axis], count));
    layout_[axis] = count;
    start.busy *= static_cast<double>(std::min(shape_[axis], count));
    start.cells *= length;
    if (count > 1) {
      const bool is_contiguous = column_major_ ? axis == 0 : is_last;
      const double weight =
          (is_contiguous ? strided_face_weight : 1) + crossing_face_weight * crossing_share(rest, count);
      start.faces_per_cell += 2 * weight / length;
    }
    if (!is_last) return share(axis + 1, rest, start);
    if (best_ && start.cost() >= best_cost_) return;
    best_ = layout_;
    best_cost_ = start.cost();
  }

  Shape shape_;
  Shape fixed_;
  Shape layout_;
  Index ranks_;
  NodeMap nodes_;
  bool column_major_;
  std::vector<Index> divisors_;
  std::map<std::pair<Index, Index>, double> crossing_shares_;
  std::optional<Shape> best_;
  Cost best_cost_;
};

Cuts cuts_from_sizes(int axis, Index extent, const std::vector<Index>& sizes) {
  std::vector<Index> positions = {0};
  for (const Index size : sizes) {
    if (size < 0 || size > extent - positions.back()) break;
    positions.push_back(positions.back() + size);
  }
  if (positions.size() != sizes.size() + 1 || positions.back() != extent) {
    fail("Grid: axis {} has sizes {}; they must be 0 or more, and add up to its {} cells", axis,
         point_text(sizes), extent);
  }
  return Cuts::given(std::move(positions));
}

}  // namespace

Decomposition Decomposition::choose(int ranks, const Shape& shape, const GridOptions& options,
                                    const NodeMap& nodes, bool column_major) {
  require_shape("Grid", shape);
  const auto require_length = [&](const char* option, std::size_t length) {
    if (length != 0 && length != shape.size()) {
      fail("Grid: .{} is for {}, but the shape {} has {}", option, axes_text(static_cast<Index>(length)),
           shape_text(shape), axes_text(shape.axes()));
    }
  };
  require_length("ranks", options.ranks.size());
  require_length("sizes", options.sizes.size());
  if (shape.empty()) return {ranks, {}};

  const auto has_sizes = [&](int a) { return !options.sizes.empty() && !options.sizes[a].empty(); };
  Shape fixed = options.ranks.empty() ? Shape::filled(shape.axes(), 0) : options.ranks;
  for (int a = 0; a < shape.axes(); ++a) {
    if (!has_sizes(a)) continue;
    const auto count = static_cast<Index>(options.sizes[a].size());
    if (fixed[a] != 0 && fixed[a] != count) {
      fail("Grid: axis {} has {} sizes, but .ranks asks for {} ranks along it", a, count, fixed[a]);
    }
    fixed[a] = count;
  }
  const std::optional<Shape> layout =
      Search(shape, fixed, ranks, product(shape) > 0 ? nodes : NodeMap(), column_major).best();
  if (!layout) {
    fail(
        "Grid: the rank layout {} does not fit {} rank{}; its product must be {}, where 0 is a count to be "
        "chosen",
        shape_text(fixed), ranks, ranks == 1 ? "" : "s", ranks);
  }
  std::vector<Cuts> cuts;
  cuts.reserve(shape.size());
  for (int a = 0; a < shape.axes(); ++a) {
    cuts.push_back(has_sizes(a) ? cuts_from_sizes(a, shape[a], options.sizes[a])
                                : Cuts::even(shape[a], (*layout)[a]));
  }
  return {ranks, std::move(cuts)};
}

}  // namespace selvage::detail
