#pragma once

#include <memory>
#include <selvage/array/arithmetic.hpp>
#include <selvage/array/plan.hpp>
#include <selvage/planner/compile_options.hpp>
#include <string>
#include <vector>

namespace selvage {

/// A value with no axes that the caller may change between runs, without compiling again.
template <class T>
class Parameter : public Value<T> {
 public:
  Parameter() = default;
  Parameter(detail::AnyValue value, std::shared_ptr<void> cell)
      : Value<T>(std::move(value)), cell_(std::move(cell)) {}

  /// Every rank must set the same.
  void set(const T& value) const {
    static_cast<void>(this->program());
    *static_cast<T*>(cell_.get()) = value;
  }

 private:
  std::shared_ptr<void> cell_;
};

/// One step of a computation on arrays, recorded so that it can be planned as a whole. It is a shared handle.
/// Every rank must record the same program.
class Program {
 public:
  Program();

  /// The cells that `array` has when a step starts. One array given twice is one input.
  template <class T>
  [[nodiscard]] Value<T> input(const Array<T>& array) {
    return Value<T>(add_input(array));
  }

  /// The owned cells that a caller's view has when a step starts, with the view's axes. It holds cells of
  /// `T`, with any strides, and must outlive the plan. A plan neither reads nor writes its ghosts.
  template <detail::Cell T>
  [[nodiscard]] Value<T> input(const Field& field) {
    return Value<T>(add_input(field, detail::cell_type_of<T>()));
  }

  /// Has `value` written to `array`, which may lie on any grid. If that is an input too it is state, and each
  /// step reads what the step before wrote. Otherwise it is written by the last step of each run.
  template <class T>
  void output(const Array<T>& array, const Value<T>& value) {
    add_output(array, value);
  }

  template <class T, class U>
    requires(!std::is_same_v<T, U>)
  void output(const Array<T>&, const Value<U>&) = delete;  // the cell types differ: give cast<T>(value)

  /// The same, into the owned cells of a view. `compile` checks that the view fits its halo on every rank.
  void output(const Field& field, const detail::AnyValue& value);

  /// The same, into a new array on `value.grid()`.
  template <class T>
  Array<T> output(const Value<T>& value) {
    Array<T> array(grid_of(value));
    add_output(array, value);
    return array;
  }

  /// In every step, `series[step()] = value`. The series has one more axis than the value, and its other rows
  /// keep their cells. A run that would pass its end throws before it starts.
  template <class T>
  void record(const Array<T>& series, const Value<T>& value) {
    add_record(series, value);
  }

  /// `cell` everywhere.
  template <detail::Cell T>
  [[nodiscard]] Value<T> full(const Grid& grid, const T& cell) {
    return Value<T>(add_fill(grid, detail::cell_type_of<T>(), &cell));
  }

  /// Its cells are unspecified.
  template <detail::Cell T>
  [[nodiscard]] Value<T> empty(const Grid& grid) {
    return Value<T>(add_fill(grid, detail::cell_type_of<T>(), nullptr));
  }

  /// The row-major `cells`, which every rank holds.
  template <detail::Cell T>
  [[nodiscard]] Value<T> constant(const Grid& grid, const std::vector<T>& cells) {
    if constexpr (std::is_same_v<T, bool>) {
      const std::vector<char> bytes(cells.begin(), cells.end());
      return Value<T>(add_constant(grid, detail::cell_type_of<T>(), bytes.data(), cells.size()));
    } else {
      return Value<T>(add_constant(grid, detail::cell_type_of<T>(), cells.data(), cells.size()));
    }
  }

  template <detail::Cell T>
  [[nodiscard]] Parameter<T> parameter(const T& initial) {
    const auto cell = std::make_shared<T>(initial);
    return {add_parameter(detail::cell_type_of<T>(), cell), cell};
  }

  /// The number of steps that the plan has run before this one, as a value with no axes.
  [[nodiscard]] Value<Index> step() { return Value<Index>(add_step()); }

  /// Each cell's global index along `axis`.
  [[nodiscard]] Value<Index> index(const Grid& grid, Index axis) {
    return Value<Index>(add_index(grid, axis));
  }

  /// Collective. The program may be extended and compiled again afterwards, which leaves the plan as it is.
  [[nodiscard]] Plan compile(const CompileOptions& options = {}) const;

  /// The program as it was written, in Graphviz's DOT language.
  [[nodiscard]] std::string graphviz() const;

 private:
  [[nodiscard]] const std::shared_ptr<detail::ProgramState>& state() const;
  detail::AnyValue add_input(const detail::AnyArray& array);
  detail::AnyValue add_input(const Field& field, detail::CellType type);
  void add_output(const detail::AnyArray& array, const detail::AnyValue& value);
  void add_record(const detail::AnyArray& series, const detail::AnyValue& value);
  Grid grid_of(const detail::AnyValue& value);
  detail::AnyValue add_fill(const Grid& grid, detail::CellType type, const void* cell);
  detail::AnyValue add_constant(const Grid& grid, detail::CellType type, const void* cells,
                                std::size_t count);
  detail::AnyValue add_parameter(detail::CellType type, std::shared_ptr<const void> cell);
  detail::AnyValue add_step();
  detail::AnyValue add_index(const Grid& grid, Index axis);

  std::shared_ptr<detail::ProgramState> state_;
};

}  // namespace selvage
