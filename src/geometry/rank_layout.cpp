// Decomposition::choose: how many ranks go along each axis.
#include <algorithm>
#include <tuple>

#include "geometry/arithmetic.hpp"
#include "geometry/decomposition.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

/// A face across the last axis is a cell from each row, which costs a cache line to pack, not a cell.
constexpr double strided_face_weight = 2;

/// First the ranks left without cells; then the cells of the largest shard, with its faces towards other
/// ranks.
std::tuple<double, double> cost_of(const Shape& shape, const Shape& layout) {
  double busy = 1;
  double cells = 1;
  double faces_per_cell = 0;
  for (int a = 0; a < shape.axes(); ++a) {
    const Index extent = std::max<Index>(shape[a], 1);
    const auto length = static_cast<double>(ceil_div(extent, layout[a]));
    busy *= static_cast<double>(std::min(extent, layout[a]));
    cells *= length;
    if (layout[a] > 1) faces_per_cell += 2 * (a + 1 == shape.axes() ? strided_face_weight : 1) / length;
  }
  constexpr double cells_per_face_cell = 8;  // about what sending a cell costs, in updates of one
  return {-busy, cells * (1 + cells_per_face_cell * faces_per_cell)};
}

/// Tries every way to share the ranks among the free axes. Among equals, earlier axes get more.
class Search {
 public:
  Search(const Shape& shape, const Shape& fixed, Index ranks) : shape_(shape), fixed_(fixed), layout_(fixed) {
    for (Index d = 1; d * d <= ranks; ++d) {
      if (ranks % d != 0) continue;
      divisors_.push_back(d);
      if (d * d != ranks) divisors_.push_back(ranks / d);
    }
    std::sort(divisors_.rbegin(), divisors_.rend());
    share(0, ranks);
  }

  [[nodiscard]] const std::optional<Shape>& best() const { return best_; }

 private:
  void share(int axis, Index ranks) {
    if (axis == shape_.axes()) {
      if (ranks != 1) return;
      const auto cost = cost_of(shape_, layout_);
      if (!best_ || cost < best_cost_) std::tie(best_, best_cost_) = std::tie(layout_, cost);
      return;
    }
    for (const Index count : divisors_) {
      if (ranks % count != 0 || (fixed_[axis] != 0 && fixed_[axis] != count)) continue;
      layout_[axis] = count;
      share(axis + 1, ranks / count);
    }
  }

  Shape shape_;
  Shape fixed_;
  Shape layout_;
  std::vector<Index> divisors_;
  std::optional<Shape> best_;
  std::tuple<double, double> best_cost_;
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

Decomposition Decomposition::choose(int ranks, const Shape& shape, const GridOptions& options) {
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
  const std::optional<Shape> layout = Search(shape, fixed, ranks).best();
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
