// A random field, and what each of its cells should become, worked out cell by cell from the index formulas.
#pragma once

#include <optional>
#include <set>

#include "halo/ghosted.hpp"

namespace selvage::test {

class HaloModel {
 public:
  /// What fills one cell of the view.
  struct Source {
    std::optional<Ints> point;  ///< the owned point, as global indices followed by those of the other axes
    double constant = 0;
    bool negate = false;
  };

  /// `random` is the same on every rank, and `mine` is not.
  HaloModel(MPI_Comm comm, Random& random, Random& mine)
      : axes_(static_cast<int>(random.between(1, random.one_in(8) ? 5 : 3))),
        grid(random_grid(random, comm, random.shape(axes_))),
        halo(make_halo(random)) {
    for (int a = 0; a < axes_; ++a) staggered_.push_back(random.one_in(4) ? 1 : 0);
    own_walls_ = random.one_in(3);
    for (auto& sides : sides_) sides = own_walls_ ? random.sides(true) : sides;
    while (axes_ <= 3 && extra_.size() < 2 && random.one_in(3)) extra_.push_back(random.between(1, 3));
    view_axis_ = random.permutation(axes_ + std::ssize(extra_));
    if (random.one_in(2)) std::sort(view_axis_.begin(), view_axis_.end());
    std::sort(view_axis_.begin() + axes_, view_axis_.end());
    lay_out(random.one_in(4) ? mine : random);
  }

  [[nodiscard]] Field field() {
    Field result = halo.of(memory.data() + first_, view_extents_, view_strides_)
                       .axes(Ints(view_axis_.begin(), view_axis_.begin() + axes_));
    for (int a = 0; a < axes_; ++a) result = staggered_[a] != 0 ? result.staggered(a) : result;
    return own_walls_ ? result.boundary(boundaries()) : result;
  }

  /// Every cell of the view, as global indices followed by those of the other axes.
  [[nodiscard]] std::vector<Ints> cells() const {
    std::vector<Ints> all = indices_of(extents_);
    for (Ints& cell : all) {
      for (int a = 0; a < axes_; ++a) cell[a] += grid.owned().lo[a] - ghosts_[a].below;
    }
    return all;
  }

  /// A cell's index in `memory`.
  [[nodiscard]] Index place(const Ints& cell) const {
    Index at = first_;
    for (int a = 0; a < std::ssize(cell); ++a) {
      at +=
          (cell[a] - (a < axes_ ? grid.owned().lo[a] - ghosts_[a].below : 0)) * view_strides_[view_axis_[a]];
    }
    return at;
  }

  /// The extents of all owned points, in the order of `cells`.
  [[nodiscard]] Ints points() const {
    Ints shape = grid.shape();
    for (int a = 0; a < axes_; ++a)
      shape[a] += sides_[a].first.pad == Pad::wrap || shape[a] == 0 ? 0 : staggered_[a];
    shape.insert(shape.end(), extra_.begin(), extra_.end());
    return shape;
  }

  /// Indices in the order of `cells`, put in the view's.
  [[nodiscard]] Ints in_view_order(const Ints& indices) const {
    Ints result = indices;
    for (std::size_t a = 0; a < indices.size(); ++a) result[view_axis_[a]] = indices[a];
    return result;
  }

  [[nodiscard]] bool owns(const Ints& cell) const {
    Box owned = grid.owned();
    if (owned.empty()) return false;
    const Ints all = points();
    for (int a = 0; a < axes_; ++a) owned.hi[a] = owned.hi[a] == grid.shape()[a] ? all[a] : owned.hi[a];
    return owned.contains(Ints(cell.begin(), cell.begin() + axes_));
  }

  /// None for a cell that an exchange must leave alone.
  [[nodiscard]] std::optional<Source> source(const Ints& cell) const {
    if (grid.owned().empty() || owns(cell) || !is_read(cell)) return std::nullopt;
    const Ints shape = points();
    Source result{cell};
    for (int a = 0; a < axes_; ++a) {
      const Side& side = cell[a] < 0 ? sides_[a].first : sides_[a].second;
      const Landing landing = land(cell[a], shape[a], side);
      if (!landing.index && side.pad == Pad::open) return std::nullopt;
      if (!landing.index) result = {std::nullopt, static_cast<double>(side.value)};
      if (landing.index && result.point) (*result.point)[a] = *landing.index;
      result.negate = result.negate != landing.negate;
    }
    return result;
  }

  [[nodiscard]] const std::vector<Ints>& offsets() const { return offsets_; }

 private:
  int axes_;
  std::vector<Ints> offsets_;
  std::vector<Width> ghosts_;
  std::vector<std::pair<Side, Side>> sides_;

 public:
  Grid grid;
  Halo halo;
  Values memory;

 private:
  [[nodiscard]] std::vector<Boundary> boundaries() const {
    std::vector<Boundary> list(sides_.size());
    std::transform(sides_.begin(), sides_.end(), list.begin(),
                   [](const auto& sides) { return boundary_of(sides); });
    return list;
  }

  Halo make_halo(Random& random) {
    const Index widest = axes_ == 1 ? 45 : axes_ == 2 ? 6 : axes_ == 3 ? 3 : 1;
    std::vector<Width> radius;
    Ints sizes;
    for (int a = 0; a < axes_; ++a) {
      const Index below = random.between(0, random.one_in(3) ? widest : 1);
      radius.emplace_back(below, random.between(0, random.one_in(3) ? widest : 1));
      sizes.push_back(radius[a].below + radius[a].above + 1);
      ghosts_.emplace_back(radius[a].below + (random.one_in(4) ? 1 : 0), radius[a].above);
      sides_.push_back(random.sides(true));
    }
    enum { star, box, scattered };
    const Index kind = random.between(star, scattered);
    for (Ints offset : indices_of(sizes)) {
      for (int a = 0; a < axes_; ++a) offset[a] -= radius[a].below;
      const bool on_an_axis = std::count(offset.begin(), offset.end(), 0) >= axes_ - 1;
      if (kind == scattered ? random.between(1, cell_count(sizes)) <= 3 : kind == box || on_an_axis)
        offsets_.push_back(offset);
    }
    const Stencil stencil = kind == star  ? Stencil::star(radius)
                            : kind == box ? Stencil::box(radius)
                                          : Stencil::offsets({offsets_.begin(), offsets_.end()});
    return {grid, stencil, boundaries(), {.ghosts = ghosts_}};
  }

  /// Row-major, column-major or any other order, now and then with gaps or running backwards.
  void lay_out(Random& random) {
    extents_ = halo.extents();
    for (int a = 0; a < axes_; ++a) extents_[a] += staggered_[a];
    extents_.insert(extents_.end(), extra_.begin(), extra_.end());
    view_strides_ = view_extents_ = in_view_order(extents_);
    Random local(random.between(0, 1'000'000));
    Ints fastest_first = local.permutation(std::ssize(extents_));
    if (!local.one_in(3)) std::sort(fastest_first.begin(), fastest_first.end());
    if (local.one_in(2)) std::reverse(fastest_first.begin(), fastest_first.end());
    Index span = local.one_in(5) ? 2 : 1;
    for (const Index v : fastest_first) {
      const bool backwards = local.one_in(10) && view_extents_[v] > 0;
      view_strides_[v] = backwards ? -span : span;
      first_ += backwards ? span * (view_extents_[v] - 1) : 0;
      span *= view_extents_[v] + (local.one_in(5) || view_extents_[v] == 0 ? 1 : 0);
    }
    memory.assign(span, sentinel);
  }

  /// Whether this rank holds the cell, or the stencil reads it from one that it holds.
  [[nodiscard]] bool is_read(const Ints& cell) const {
    const Box own = grid.owned();
    const auto from_held = [&](const Ints& offset) {
      for (int a = 0; a < axes_; ++a) {
        if (cell[a] - offset[a] < own.lo[a] || cell[a] - offset[a] >= own.hi[a] + staggered_[a]) return false;
      }
      return true;
    };
    return from_held(Ints(axes_, 0)) || std::any_of(offsets_.begin(), offsets_.end(), from_held);
  }

  Ints staggered_;
  bool own_walls_ = false;
  Ints extra_;
  Ints view_axis_;  ///< of each of the grid's axes, and then of each other one
  Ints extents_;
  Ints view_extents_;
  Ints view_strides_;
  Index first_ = 0;
};

}  // namespace selvage::test
