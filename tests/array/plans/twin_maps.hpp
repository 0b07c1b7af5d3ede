// Maps, on both halves of a twin.
#pragma once

#include "array/plans/functors.hpp"
#include "array/plans/twin_arithmetic.hpp"
#include "array/plans/twin_movements.hpp"

namespace selvage::test::twin {

/// The arguments of `neighbors`, and the offsets that a functor reads through them.
struct Reach {
  Stencil stencil;
  std::vector<Ints> offsets;
  Walls walls;

  template <class T>
  [[nodiscard]] Taps<T> taps() const {
    Taps<T> result{static_cast<int>(walls.size()), static_cast<int>(offsets.size())};
    for (int i = 0; i < result.count; ++i) {
      for (int a = 0; a < result.axes; ++a) result.offsets[i][a] = static_cast<std::int16_t>(offsets[i][a]);
    }
    return result;
  }

  template <class T>
  [[nodiscard]] Neighbors<T> of(const Twin<T>& x) const {
    return neighbors(x.value, stencil, boundaries_of(walls));
  }
};

/// A star, a box or a list of offsets, none of them further than `radius` on any axis.
inline Reach random_reach(Random& random, const Walls& walls, Index radius) {
  std::vector<Width> widths(walls.size());
  Ints span;
  for (Width& width : widths) {
    width = {random.between(0, radius), random.between(0, radius)};
    span.push_back(width.below + width.above + 1);
  }
  const bool star = random.one_in(2);
  std::vector<Ints> all;
  for (Ints offset : indices_of(span)) {
    for (std::size_t a = 0; a < offset.size(); ++a) offset[a] -= widths[a].below;
    if (!star || std::ranges::count(offset, 0) + 1 >= std::ssize(offset)) all.push_back(offset);
  }
  const bool listed = random.one_in(3);
  Ints order = random.permutation(std::ssize(all));
  order.resize(std::min<Index>(std::ssize(all), listed ? random.between(1, 4) : Taps<int>::capacity));
  std::vector<Ints> offsets;
  for (const Index i : order) offsets.push_back(all[i]);
  if (listed) return {Stencil::offsets(std::vector<Point>(offsets.begin(), offsets.end())), offsets, walls};
  return {star ? Stencil::star(widths) : Stencil::box(widths), offsets, walls};
}

template <class T>
Twin<T> map_taps(const Twin<T>& x, const Reach& reach) {
  const Taps<T> taps = reach.taps<T>();
  return x.then(selvage::map(taps, reach.of(x)), [=] {
    return Dense<T>::make(x.shape(),
                          [&](const Ints& at) { return taps(DenseWindow<T>{*x.slot, reach.walls, at}); });
  });
}

/// One of the reach's offsets, read with no map.
template <class T>
Twin<T> neighbor(const Twin<T>& x, const Reach& reach, const Ints& offset) {
  return x.then(reach.of(x)(Point(offset)), [=] {
    return Dense<T>::make(
        x.shape(), [&](const Ints& at) { return DenseWindow<T>{*x.slot, reach.walls, at}(Point(offset)); });
  });
}

/// `x` has the grid's shape, or no axes.
template <class T>
Twin<T> map_located(const Grid& grid, const Twin<T>& x) {
  return x.then(selvage::map(Located<T>(), position(grid), x.value), [=, shape = Ints(grid.shape())] {
    return Dense<T>::make(
        shape, [&](const Ints& at) { return Located<T>()(at, nth_cell(*x.slot, flat(shape, at))); });
  });
}

template <class T>
std::vector<Twin<T>> map_blend(T bias, const Twin<T>& a, const Twin<T>& b, const Twin<int>& c) {
  const Blend<T> blend{bias};
  std::vector<Twin<T>> results;
  for (const Value<T>& value : selvage::map(blend, a.value, b.value, c.value)) {
    results.push_back(a.then(value, [=, r = results.size()] {
      return cellwise<T>(common_shape({a.shape(), b.shape(), c.shape()}), [&](Index i) {
        return blend(nth_cell(*a.slot, i), nth_cell(*b.slot, i), nth_cell(*c.slot, i))[r];
      });
    }));
  }
  return results;
}

template <class T>
std::vector<Twin<T>> map_coupling(const Twin<T>& u, const Reach& of_u, const Twin<T>& cell, const Twin<T>& v,
                                  const Reach& of_v) {
  const Coupling<T> coupling{of_u.taps<T>(), of_v.taps<T>()};
  const Neighbors<T> around_u = of_u.of(u);
  const Neighbors<T> around_v = of_v.of(v);
  std::vector<Twin<T>> results;
  for (const Value<T>& value :
       selvage::map(coupling, around_u, cell.value, around_v, position(u.value.grid()))) {
    results.push_back(u.then(value, [=, r = results.size()] {
      return Dense<T>::make(u.shape(), [&](const Ints& at) {
        return coupling(DenseWindow<T>{*u.slot, of_u.walls, at},
                        nth_cell(*cell.slot, flat(u.slot->shape, at)),
                        DenseWindow<T>{*v.slot, of_v.walls, at}, at)[r];
      });
    }));
  }
  return results;
}

}  // namespace selvage::test::twin
