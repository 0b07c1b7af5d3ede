#pragma once

#include <memory>

#include "array/plans/array_meanings.hpp"

namespace selvage::test {

/// Where the interpreter keeps an array, or what a value is in the current step.
template <class T>
using Slot = std::shared_ptr<Dense<T>>;

/// Runs a program as it was written: every value of every step in full, and then every output.
class Interpreter {
 public:
  /// Adds a value. It is also computed at once, which gives it its shape.
  template <class T>
  Slot<T> define(const std::function<Dense<T>()>& formula) {
    auto value = std::make_shared<Dense<T>>(formula());
    values_.emplace_back([=] { *value = formula(); });
    return value;
  }

  template <class T>
  void output(const Slot<T>& array, const Slot<T>& value) {
    outputs_.emplace_back([=] { *array = *value; });
  }

  template <class T>
  void record(const Slot<T>& series, const Slot<T>& value) {
    outputs_.emplace_back([=, this] {
      std::ranges::copy(value->cells, series->cells.begin() + steps_ * std::ssize(value->cells));
    });
  }

  void run(std::int64_t steps) {
    for (; steps > 0; --steps, ++steps_) {
      for (const auto& compute : values_) compute();
      for (const auto& write : outputs_) write();
    }
  }

  [[nodiscard]] std::int64_t steps() const { return steps_; }

 private:
  std::vector<std::function<void()>> values_;
  std::vector<std::function<void()>> outputs_;
  std::int64_t steps_ = 0;
};

}  // namespace selvage::test
