// A program that is recorded twice: for the library, and for the interpreter.
#pragma once

#include <selvage/array/program.hpp>

#include "array/plans/ghosted.hpp"
#include "array/plans/interpreter.hpp"
#include "array/plans/mismatch.hpp"
#include "support/grids.hpp"

namespace selvage::test {

template <class T>
struct Twin {
  Value<T> value;
  Slot<T> slot;
  Interpreter* interpreter = nullptr;

  [[nodiscard]] Ints shape() const { return slot->shape; }
  [[nodiscard]] int axes() const { return static_cast<int>(slot->shape.size()); }

  /// Another value of the same program.
  template <class U, class Formula>
  [[nodiscard]] Twin<U> then(const Value<U>& next, const Formula& formula) const {
    return {next, interpreter->define<U>(formula), interpreter};
  }
};

template <class T>
struct TwinArray {
  Array<T> array;
  Slot<T> slot;
  std::optional<Field> field = {};  ///< the program uses this in place of the array, if there is one
};

/// Doubles lie within 1 of 0 and use all their bits, so that any change in the order of operations shows.
template <class T>
T random_cell(Random& random) {
  if (random.one_in(30)) return -T{};
  const auto number = static_cast<T>(random.between(-999, 999));
  return std::is_integral_v<T> ? number : number / 999;
}

template <class T>
Dense<T> random_cells(Random& random, const Ints& shape) {
  return cellwise<T>(shape, [&](Index /*i*/) { return random_cell<T>(random); });
}

class TwinProgram {
 public:
  /// An array or a parameter.
  struct Variable {
    std::function<void()> edit;             ///< gives the interpreter's copy new cells
    std::function<void()> remember;         ///< notes the interpreter's cells
    std::function<void()> load;             ///< gives the noted cells to the library's copy
    std::function<std::string()> mismatch;  ///< between the two copies
  };

  TwinProgram(MPI_Comm world, Random& choices) : comm(world), random(choices) {}
  TwinProgram(const TwinProgram&) = delete;
  TwinProgram& operator=(const TwinProgram&) = delete;

  [[nodiscard]] Grid any_grid(const Ints& shape) const { return random_grid(random, comm, shape); }

  template <class T>
  TwinArray<T> array(const Grid& grid) {
    if (grid.axes() == 0 || !random.one_in(4)) return watch(Array<T>(grid));
    // Every other rank has a row-major view, and the rest have any layout.
    Ints order = random.permutation(grid.axes());
    const Index step = random.one_in(3) ? 2 : 1;
    if ((random.between(0, 1) + grid.rank()) % 2 == 0) std::ranges::sort(order, std::greater());
    const Ghosted<T> view(grid, 1, order, step);
    const Array<T> x(grid);
    const auto load = [=](const Dense<T>& noted) { copy(scatter(grid, noted.cells), view.field()); };
    const auto compare = [=](const Dense<T>& expected) {
      copy(view.field(), x);
      return mismatch(x, expected);
    };
    return {x, variable<T>(x.shape(), load, compare), view.field()};
  }

  template <class T>
  Twin<T> input(const TwinArray<T>& x) {
    return leaf(x.field ? program.input<T>(*x.field) : program.input(x.array), x.slot);
  }

  template <class T>
  void output(const TwinArray<T>& into, const Twin<T>& x) {
    into.field ? program.output(*into.field, x.value) : program.output(into.array, x.value);
    interpreter.output(into.slot, x.slot);
  }

  template <class T>
  void output(const Twin<T>& x) {
    interpreter.output(watch(program.output(x.value)).slot, x.slot);
  }

  /// Records `x` in a new series with that many rows.
  template <class T>
  void record(Index rows, const Twin<T>& x) {
    const TwinArray<T> series = watch(Array<T>(any_grid(with_axis(x.shape(), 0, rows))));
    program.record(series.array, x.value);
    interpreter.record(series.slot, x.slot);
  }

  template <class T>
  Twin<T> full(const Grid& grid) {
    const T cell = random_cell<T>(random);
    const Dense<T> cells{grid.shape(), std::vector<T>(grid.size(), cell)};
    return leaf(program.full(grid, cell), std::make_shared<Dense<T>>(cells));
  }

  template <class T>
  Twin<T> constant(const Grid& grid) {
    const auto slot = std::make_shared<Dense<T>>(random_cells<T>(random, grid.shape()));
    return leaf(program.constant(grid, slot->cells), slot);
  }

  template <class T>
  Twin<T> parameter() {
    const Parameter<T> knob = program.parameter(T{});
    const auto set = [=](const Dense<T>& noted) { knob.set(noted.cells.front()); };
    return leaf<T>(knob, variable<T>({}, set, [](const Dense<T>& /*expected*/) { return std::string(); }));
  }

  template <class T>
  Twin<T> step() {
    const auto count = [this] { return Dense<T>{{}, {static_cast<T>(interpreter.steps())}}; };
    return {cast<T>(program.step()), interpreter.define<T>(count), &interpreter};
  }

  template <class T>
  Twin<T> index(const Grid& grid, int axis) {
    const auto cells = Dense<T>::make(grid.shape(), [&](const Ints& at) { return static_cast<T>(at[axis]); });
    return leaf(cast<T>(program.index(grid, axis)), std::make_shared<Dense<T>>(cells));
  }

  MPI_Comm comm;
  Random& random;
  Program program;
  Interpreter interpreter;
  std::vector<Variable> variables;

 private:
  template <class T>
  Twin<T> leaf(const Value<T>& value, const Slot<T>& source) {
    return {value, interpreter.define<T>([=] { return *source; }), &interpreter};
  }

  template <class T>
  TwinArray<T> watch(const Array<T>& x) {
    const auto load = [=](const Dense<T>& noted) { copy(scatter(x.grid(), noted.cells), x); };
    return {x, variable<T>(x.shape(), load, [=](const Dense<T>& expected) { return mismatch(x, expected); })};
  }

  template <class T, class Load, class Compare>
  Slot<T> variable(const Ints& shape, const Load& load, const Compare& compare) {
    auto slot = std::make_shared<Dense<T>>(random_cells<T>(random, shape));
    const auto noted = std::make_shared<Dense<T>>();
    variables.push_back({[=, this] { *slot = random_cells<T>(random, shape); }, [=] { *noted = *slot; },
                         [=] { load(*noted); }, [=] { return compare(*slot); }});
    return slot;
  }
};

}  // namespace selvage::test
