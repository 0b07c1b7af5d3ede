// Random programs over all operations, against the interpreter.
#include "array/plans/trials.hpp"
#include "array/plans/twin_maps.hpp"
#include "array/plans/twin_steps.hpp"

namespace selvage::test {
namespace {

/// Grows the part of a program that has cells of `T`. Casts join it to the part with the other type.
template <class T>
class Grower {
 public:
  using Other = std::conditional_t<std::is_integral_v<T>, double, int>;

  Grower(TwinProgram& twins, std::vector<Twin<T>>& values, const std::vector<Twin<Other>>& others)
      : twins_(twins), random_(twins.random), values_(values), others_(others) {}

  Twin<T> add_input(const Ints& shape) {
    const auto same = std::ranges::find(inputs_, shape, [](const TwinArray<T>& x) { return x.slot->shape; });
    const bool beside = same != inputs_.end() && random_.one_in(2);
    inputs_.push_back(twins_.array<T>(beside ? same->array.grid() : twins_.any_grid(shape)));
    return keep(twins_.input(inputs_.back()));
  }

  void add_operation() {
    using Operation = Twin<T> (Grower::*)(const Twin<T>&);
    static constexpr Operation on_any[] = {&Grower::combined,  &Grower::combined, &Grower::with_scalar,
                                           &Grower::function,  &Grower::selected, &Grower::converted,
                                           &Grower::blended,   &Grower::reshaped, &Grower::expanded,
                                           &Grower::stretched, &Grower::bitwise,  &Grower::stacked};
    static constexpr Operation on_axes[] = {
        &Grower::rotated, &Grower::rotated,     &Grower::multi_rotated, &Grower::shifted,
        &Grower::shifted, &Grower::sliced,      &Grower::sliced,        &Grower::multi_sliced,
        &Grower::updated, &Grower::transposed,  &Grower::transposed,    &Grower::squeezed,
        &Grower::reduced, &Grower::windowed,    &Grower::coupled,       &Grower::located,
        &Grower::chained, &Grower::moved_alike, &Grower::conjugated,    &Grower::neighbor,
        &Grower::indexed, &Grower::flipped,     &Grower::padded,        &Grower::joined,
        &Grower::taken,   &Grower::added_at,    &Grower::sliced_at,     &Grower::spread};
    const Twin<T> x = recent();
    const Index choice =
        random_.between(0, std::ssize(on_any) + (x.axes() > 0 ? std::ssize(on_axes) : 0) - 1);
    keep((this->*(choice < std::ssize(on_any) ? on_any[choice] : on_axes[choice - std::ssize(on_any)]))(x));
  }

  void add_outputs() {
    Twin<T> x = values_.back();
    for (Index count = random_.between(1, 3); count > 0; --count, x = recent()) {
      if (random_.one_in(2)) {
        twins_.output(x);
      } else if (x.axes() < max_axes && random_.one_in(4)) {
        twins_.record(12, x);
      } else {
        twins_.output(twins_.array<T>(twins_.any_grid(x.shape())), x);
      }
    }
    for (const TwinArray<T>& state : std::vector(inputs_)) {
      if (!random_.one_in(4)) twins_.output(state, next_of(state));
    }
  }

 private:
  Twin<T> keep(const Twin<T>& x) { return values_.emplace_back(x); }

  template <class Item>
  Item any_of(const std::vector<Item>& items) {
    return items[random_.between(0, std::ssize(items) - 1)];
  }

  Twin<T> recent() { return random_.one_in(2) ? values_.back() : any_of(values_); }
  int axis_of(const Twin<T>& x) { return static_cast<int>(random_.between(0, x.axes() - 1)); }
  Binary any_operator() { return static_cast<Binary>(random_.one_in(2) ? 0 : random_.between(0, 5)); }
  Index amount(Index n) {
    return random_.one_in(4) ? random_.between(-2 * n - 1, 2 * n + 1) : random_.between(-2, 2);
  }

  template <class U>
  static std::vector<Twin<U>> shaped(std::vector<Twin<U>> list, const Ints& shape) {
    std::erase_if(list, [&](const Twin<U>& x) { return x.shape() != shape; });
    return list;
  }

  Walls walls_of(const Twin<T>& x) {
    Walls walls(x.axes());
    for (auto& sides : walls) sides = random_.sides(false);
    return walls;
  }

  twin::Reach reach_of(const Twin<T>& x) {
    return twin::random_reach(random_, walls_of(x), x.axes() > 3 ? 1 : random_.between(1, 3));
  }

  /// A value of that shape, old or new.
  Twin<T> like(const Ints& shape) {
    const std::vector<Twin<T>> known = shaped(values_, shape);
    if (!known.empty() && !random_.one_in(5)) return any_of(known);
    switch (random_.between(0, shape.empty() ? 7 : 3)) {
      case 0: return keep(twins_.full<T>(twins_.any_grid(shape)));
      case 1: return keep(twins_.constant<T>(twins_.any_grid(shape)));
      case 2:
      case 3: return add_input(shape);
      case 4:
      case 5: return twins_.parameter<T>();
      default: return twins_.step<T>();
    }
  }

  Twin<T> operand_for(const Twin<T>& x) { return like(random_.one_in(5) ? Ints{} : x.shape()); }

  /// Often a plain copy of another input, which makes swaps and leapfrogs.
  Twin<T> next_of(const TwinArray<T>& state) {
    const Ints shape = state.slot->shape;
    const TwinArray<T> other = any_of(inputs_);
    if (other.slot->shape == shape && other.slot != state.slot && random_.one_in(2))
      return twins_.input(other);
    Twin<T> x = random_.one_in(2) ? shaped(values_, shape).back() : recent();
    if (x.shape() == shape) return x;
    if (cell_count(x.shape()) == cell_count(shape)) return twin::reshape(x, shape);
    if (x.axes() == std::ssize(shape) && std::ranges::equal(x.shape(), shape, std::less_equal())) {
      return twin::update_slice(like(shape), x, twin::whole(x.shape()));
    }
    const Twin<T> total = twin::reduce(Binary::add, x, {});
    return twin::binary(Binary::subtract, like(shape), total);
  }

  /// Keeps some results of a multi-op, and gives one or the combination of several.
  Twin<T> some_of(const std::vector<Twin<T>>& results) {
    Twin<T> total = any_of(results);
    for (const Twin<T>& result : results) {
      if (random_.one_in(3)) keep(result);
      if (random_.one_in(2)) total = twin::binary(any_operator(), total, result);
    }
    return total;
  }

  Twin<T> combined(const Twin<T>& x) {
    const Binary op = any_operator();
    const Twin<T> y = operand_for(x);
    return random_.one_in(2) ? twin::binary(op, x, y) : twin::binary(op, y, x);
  }

  Twin<T> with_scalar(const Twin<T>& x) {
    const Binary op = any_operator();
    const T scalar = random_cell<T>(random_);
    return random_.one_in(2) ? twin::binary(op, x, scalar) : twin::binary(op, scalar, x);
  }

  /// The counts of shifts are from -2 to 33.
  Twin<T> bitwise(const Twin<T>& x) {
    if constexpr (std::is_integral_v<T>) {
      const auto op = static_cast<Bitwise>(random_.between(0, 4));
      if (random_.one_in(4))
        return twin::inverted(twin::binary(op, x, static_cast<int>(random_.between(-2, 33))));
      const Twin<T> y = operand_for(x);
      if (op < Bitwise::left) return twin::binary(op, x, y);
      const auto least = static_cast<int>(random_.between(-2, 2));
      return twin::binary(op, x, twin::binary(Binary::add, twin::binary(Bitwise::both, y, 31), least));
    } else {
      return combined(x);
    }
  }

  Twin<T> function(const Twin<T>& x) {
    const auto op = static_cast<Unary>(random_.between(0, std::is_integral_v<T> ? 1 : 6));
    return twin::unary(op, op == Unary::sqrt ? twin::unary(Unary::abs, x) : x);
  }

  Twin<T> selected(const Twin<T>& x) {
    const auto op = static_cast<Comparison>(random_.between(0, 5));
    twin::Mask mask = twin::compare(op, x, operand_for(x));
    if (x.axes() > 0 && random_.one_in(3)) mask = twin::edges_of(twins_.interpreter, mask, axis_of(x));
    const Twin<T> chosen = operand_for(x);
    return twin::select(mask, chosen, operand_for(x));
  }

  Twin<T> converted(const Twin<T>& x) {
    const Twin<Other> source = others_.empty() ? twin::cast<Other>(x) : any_of(others_);
    return twin::cast<T>(twin::binary(Binary::multiply, source, Other{100}));
  }

  Twin<T> blended(const Twin<T>& x) {
    const Twin<T> first = operand_for(x);
    const Twin<int> third = twin::cast<int>(operand_for(x));
    return some_of(twin::map_blend(random_cell<T>(random_), first, x, third));
  }

  Twin<T> reshaped(const Twin<T>& x) {
    const Ints known = any_of(values_).shape();
    Index cells = cell_count(x.shape());
    if (cell_count(known) == cells && random_.one_in(2)) return twin::reshape(x, known);
    Ints shape(random_.between(1, 4), 1);
    for (Index factor = 2; cells > 1; ++factor) {
      for (; cells % factor == 0; cells /= factor) shape[random_.between(0, std::ssize(shape) - 1)] *= factor;
    }
    shape.front() *= cells;
    return twin::reshape(x, shape);
  }

  Twin<T> expanded(const Twin<T>& x) {
    return x.axes() == max_axes ? squeezed(x)
                                : twin::expand_dims(x, static_cast<int>(random_.between(0, x.axes())));
  }

  Twin<T> stretched(const Twin<T>& x) {
    Ints shape = x.axes() < 4 && random_.one_in(2) ? with_axis(x.shape(), 0, 1) : x.shape();
    for (Index& extent : shape) {
      if (extent == 1 && cell_count(shape) < 150) extent = random_.one_in(20) ? 0 : random_.between(1, 5);
    }
    return twin::broadcast(x, twins_.any_grid(shape));
  }

  Twin<T> rotated(const Twin<T>& x) {
    const int axis = axis_of(x);
    return twin::rotate(x, axis, amount(x.shape()[axis]));
  }

  Twin<T> multi_rotated(const Twin<T>& x) {
    const int axis = axis_of(x);
    const Index left = random_.between(0, 3);
    return some_of(twin::multi_rotate(x, axis, left, random_.between(0, 2)));
  }

  Twin<T> shifted(const Twin<T>& x) {
    const int axis = axis_of(x);
    const Index k = amount(x.shape()[axis]);
    return twin::shift(x, axis, k, walls_of(x));
  }

  Twin<T> sliced(const Twin<T>& x) { return twin::slice(x, random_.windows(x.shape())); }

  Twin<T> multi_sliced(const Twin<T>& x) {
    const int axis = axis_of(x);
    const std::vector<Window> windows =
        random_.one_in(2) ? twin::whole(x.shape()) : random_.windows(x.shape());
    const Index width = random_.between(0, std::min<Index>(windows[axis].end - windows[axis].start, 4));
    const Index left = random_.between(0, width);
    return some_of(twin::multi_slice(x, windows, axis, left, width - left));
  }

  Twin<T> updated(const Twin<T>& x) {
    const std::vector<Window> windows = random_.windows(x.shape());
    if (random_.one_in(2)) return twin::update_slice(x, like(shape_of(windows)), windows);
    const Twin<T> part =
        twin::slice(like(x.shape()), random_.one_in(2) ? windows : twin::whole(shape_of(windows)));
    return twin::update_slice(x, with_scalar(part), windows);
  }

  Twin<T> flipped(const Twin<T>& x) { return twin::flip(x, axis_of(x)); }

  Twin<T> padded(const Twin<T>& x) {
    if (cell_count(x.shape()) == 0 || cell_count(x.shape()) > 400) return x;
    std::vector<Width> widths(x.axes());
    for (int count = 0; count < 2; ++count) {
      const int axis = axis_of(x);
      widths[axis].below = std::abs(amount(x.shape()[axis]));
      widths[axis].above = std::abs(amount(x.shape()[axis]));
    }
    return twin::pad(x, widths, walls_of(x));
  }

  Twin<T> joined(const Twin<T>& x) {
    const int axis = axis_of(x);
    std::vector<Twin<T>> parts = {x};
    for (Index count = random_.between(0, 2); count > 0; --count) {
      Ints shape = x.shape();
      if (random_.one_in(2)) shape[axis] = random_.between(0, 3);
      const Twin<T> part = like(shape);
      parts.insert(parts.begin() + random_.between(0, std::ssize(parts)), part);
    }
    return twin::concatenate(parts, axis);
  }

  Twin<T> stacked(const Twin<T>& x) {
    if (x.axes() == max_axes) return x;
    const Twin<T> other = like(x.shape());
    return twin::stack<T>({x, other}, static_cast<int>(random_.between(0, x.axes())));
  }

  twin::Points points_of(const Twin<T>& x) {
    return twin::random_points(random_, x.shape(), cell_count(x.shape()) > 0 ? random_.between(0, 9) : 0);
  }

  Twin<T> taken(const Twin<T>& x) { return twin::take(x, points_of(x)); }

  Twin<T> added_at(const Twin<T>& x) {
    const twin::Points points = points_of(x);
    return twin::add_at(x, points, like(random_.one_in(3) ? Ints{} : Ints{std::ssize(points)}));
  }

  Twin<T> sliced_at(const Twin<T>& x) {
    const int axis = axis_of(x);
    const Twin<int> i =
        random_.one_in(3) ? twins_.parameter<int>() : twin::binary(Binary::subtract, twins_.step<int>(), 2);
    return x.shape()[axis] > 0 ? twin::slice_at(x, axis, i) : x;
  }

  /// An operator on two values that each lack some of the result's cells.
  Twin<T> spread(const Twin<T>& x) {
    Ints shape = x.shape();
    Ints other;
    for (int a = axis_of(x); a < x.axes(); ++a) {
      if (shape[a] == 1 && cell_count(shape) < 150) shape[a] = random_.between(1, 4);
      other.push_back(shape[a] == x.shape()[a] && random_.one_in(2) ? 1 : shape[a]);
    }
    const Binary op = any_operator();
    return twin::spread(op, like(other), x, shape);
  }

  Twin<T> transposed(const Twin<T>& x) { return twin::transpose(x, random_.permutation(x.axes())); }

  /// Some work between a transpose and its inverse.
  Twin<T> conjugated(const Twin<T>& x) {
    const Ints order = random_.permutation(x.axes());
    Ints inverse(order.size());
    for (int a = 0; a < x.axes(); ++a) inverse[order[a]] = a;
    const Twin<T> inner = keep(twin::transpose(x, order));
    return twin::transpose(twin::binary(Binary::subtract, inner, shifted(inner)), inverse);
  }

  Twin<T> cell_of(const Twin<T>& x, int axis, Index i) {
    std::vector<Window> windows = twin::whole(x.shape());
    windows[axis] = {i, i + 1, 1};
    return twin::slice(x, windows);
  }

  Twin<T> squeezed(const Twin<T>& x) {
    const int axis = axis_of(x);
    const Index n = x.shape()[axis];
    if (n == 0) return x;
    return twin::squeeze(n == 1 ? x : cell_of(x, axis, random_.between(0, n - 1)), axis);
  }

  /// A floating product is left out, since it depends on the grid.
  Twin<T> reduced(const Twin<T>& x) {
    const std::optional<int> axis = random_.one_in(3) ? std::nullopt : std::optional(axis_of(x));
    const Index cells = axis ? x.shape()[*axis] : cell_count(x.shape());
    std::vector<Binary> operators = {Binary::add};
    if (std::is_integral_v<T>) operators.push_back(Binary::multiply);
    if (cells > 0) operators.insert(operators.end(), {Binary::minimum, Binary::maximum});
    return twin::reduce(any_of(operators), x, axis);
  }

  Twin<T> windowed(const Twin<T>& x) { return twin::map_taps(x, reach_of(x)); }

  Twin<T> neighbor(const Twin<T>& x) {
    const twin::Reach reach = reach_of(x);
    return twin::neighbor(x, reach, any_of(reach.offsets));
  }

  Twin<T> indexed(const Twin<T>& x) {
    const Grid grid = random_.one_in(2) ? x.value.grid() : twins_.any_grid(x.shape());
    const Twin<T> index = twins_.index<T>(grid, axis_of(x));
    return twin::binary(any_operator(), x, index);
  }

  Twin<T> coupled(const Twin<T>& x) {
    const Twin<T> y = like(x.shape());
    const Twin<T> cell = operand_for(x);
    const twin::Reach reach = reach_of(x);
    return some_of(twin::map_coupling(x, reach, cell, y, reach_of(y)));
  }

  Twin<T> located(const Twin<T>& x) {
    const Grid grid = random_.one_in(2) ? x.value.grid() : twins_.any_grid(x.shape());
    return twin::map_located(grid, random_.one_in(4) ? like({}) : x);
  }

  /// One operator over the rotations of an axis, or over its cells: all of them, or nearly.
  Twin<T> chained(const Twin<T>& x) {
    const int axis = axis_of(x);
    const Index n = x.shape()[axis];
    if (n == 0 || n > 12) return rotated(x);
    const bool cells = random_.one_in(3);
    Ints offsets = random_.permutation(n);
    if (random_.one_in(4)) offsets.push_back(offsets.front());
    if (random_.one_in(4)) offsets.back() = offsets.front();
    std::vector<Twin<T>> terms;
    for (const Index k : offsets) terms.push_back(cells ? cell_of(x, axis, k) : twin::rotate(x, axis, k));
    if (random_.one_in(3)) terms.push_back(operand_for(terms.front()));
    const Binary op = any_operator();
    for (; terms.size() > 1; terms.pop_back()) {
      Twin<T>& term = terms[random_.between(0, std::ssize(terms) - 2)];
      term = twin::binary(op, term, terms.back());
    }
    return terms.front();
  }

  /// An operator on two values that are shifted equally.
  Twin<T> moved_alike(const Twin<T>& x) {
    const int axis = axis_of(x);
    const Index k = amount(x.shape()[axis]);
    const Walls walls = walls_of(x);
    const Twin<T> a = twin::shift(x, axis, k, walls);
    const Twin<T> b = twin::shift(like(x.shape()), axis, k, walls);
    return twin::binary(any_operator(), a, b);
  }

  TwinProgram& twins_;
  Random& random_;
  std::vector<Twin<T>>& values_;
  const std::vector<Twin<Other>>& others_;
  std::vector<TwinArray<T>> inputs_;
};

void record_any_program(TwinProgram& twins) {
  Random& random = twins.random;
  std::vector<Twin<double>> doubles;
  std::vector<Twin<int>> ints;
  Grower<double> floating(twins, doubles, ints);
  Grower<int> integer(twins, ints, doubles);

  constexpr int axis_counts[] = {0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 6};
  const Ints shape = random.shape(axis_counts[random.between(0, 15)]);
  const Index types = random.between(0, 2);
  const auto on_a_part = [&](const auto& action) {
    types == 0 || (types == 2 && random.one_in(2)) ? action(floating) : action(integer);
  };
  if (types != 1) floating.add_input(shape);
  if (types != 0) integer.add_input(shape);
  for (Index count = random.between(0, 2); count > 0; --count)
    on_a_part([&](auto& part) { part.add_input(shape); });
  for (Index count = random.between(1, 14); count > 0; --count)
    on_a_part([](auto& part) { part.add_operation(); });
  if (types != 1) floating.add_outputs();
  if (types != 0) integer.add_outputs();
}

TEST(RandomPrograms, GiveTheInterpretersBitsWithAnyRules) {
  const auto options = [](Random& random) {
    return std::vector<CompileOptions>{
        {},
        {.steps_per_exchange = 1},
        {.disable = random_rules(random, 10), .steps_per_exchange = random.between(0, 3)},
        {.disable = random_rules(random, 2), .steps_per_exchange = 1}};
  };
  run_trials(240, {record_any_program, options, 6});
}

}  // namespace
}  // namespace selvage::test
