// Operators and reductions, on both halves of a twin.
#pragma once

#include <selvage/array/reductions.hpp>

#include "array/plans/twin_program.hpp"

namespace selvage::test::twin {

/// The first of the shapes that has axes.
inline Ints common_shape(const std::vector<Ints>& shapes) {
  const auto first = std::ranges::find_if(shapes, [](const Ints& shape) { return !shape.empty(); });
  return first != shapes.end() ? *first : Ints{};
}

template <class A, class B>
auto recorded(Binary op, const A& a, const B& b) {
  switch (op) {
    case Binary::add: return a + b;
    case Binary::subtract: return a - b;
    case Binary::multiply: return a * b;
    case Binary::minimum: return minimum(a, b);
    case Binary::maximum: return maximum(a, b);
    default: return a / b;
  }
}

template <class A, class B>
Value<int> recorded(Bitwise op, const A& a, const B& b) {
  switch (op) {
    case Bitwise::both: return a & b;
    case Bitwise::either: return a | b;
    case Bitwise::one: return a ^ b;
    case Bitwise::left: return a << b;
    default: return a >> b;
  }
}

template <class T>
Value<bool> recorded(Comparison op, const Value<T>& a, const Value<T>& b) {
  switch (op) {
    case Comparison::equal: return a == b;
    case Comparison::not_equal: return a != b;
    case Comparison::less: return a < b;
    case Comparison::less_equal: return a <= b;
    case Comparison::greater: return a > b;
    default: return a >= b;
  }
}

template <class T>
Value<T> recorded(Unary op, const Value<T>& x) {
  if constexpr (std::is_floating_point_v<T>) {
    if (op == Unary::sqrt) return selvage::sqrt(x);
    if (op == Unary::sin) return selvage::sin(x);
    if (op == Unary::tanh) return selvage::tanh(x);
    if (op == Unary::floor) return selvage::floor(x);
    if (op == Unary::round) return selvage::round(x);
  }
  return op == Unary::abs ? selvage::abs(x) : -x;
}

/// The reduction of a Value or of an Array.
template <class X>
X reduction_of(Binary op, const X& x, std::optional<int> axis) {
  switch (op) {
    case Binary::add: return axis ? selvage::sum(x, *axis) : selvage::sum(x);
    case Binary::multiply: return axis ? selvage::prod(x, *axis) : selvage::prod(x);
    case Binary::minimum: return axis ? selvage::min(x, *axis) : selvage::min(x);
    default: return axis ? selvage::max(x, *axis) : selvage::max(x);
  }
}

/// `Op` is `Binary` or `Bitwise`.
template <class Op, class T>
Twin<T> binary(Op op, const Twin<T>& a, const Twin<T>& b) {
  return a.then(recorded(op, a.value, b.value), [=] {
    return cellwise<T>(common_shape({a.shape(), b.shape()}),
                       [&](Index i) { return meaning(op, nth_cell(*a.slot, i), nth_cell(*b.slot, i)); });
  });
}

template <class Op, class T>
Twin<T> binary(Op op, const Twin<T>& a, T b) {
  return a.then(recorded(op, a.value, b), [=] {
    return cellwise<T>(a.shape(), [&](Index i) { return meaning(op, a.slot->cells[i], b); });
  });
}

template <class T>
Twin<T> binary(Binary op, T a, const Twin<T>& b) {
  return b.then(recorded(op, a, b.value), [=] {
    return cellwise<T>(b.shape(), [&](Index i) { return meaning(op, a, b.slot->cells[i]); });
  });
}

template <class T>
Twin<T> unary(Unary op, const Twin<T>& x) {
  return x.then(recorded(op, x.value), [=] {
    return cellwise<T>(x.shape(), [&](Index i) { return meaning(op, x.slot->cells[i]); });
  });
}

inline Twin<int> inverted(const Twin<int>& x) {
  return x.then(~x.value,
                [=] { return cellwise<int>(x.shape(), [&](Index i) { return -1 - x.slot->cells[i]; }); });
}

template <class To, class From>
Twin<To> cast(const Twin<From>& x) {
  return x.then(selvage::cast<To>(x.value), [=] {
    return cellwise<To>(x.shape(), [&](Index i) { return converted<To>(x.slot->cells[i]); });
  });
}

/// Bools, which the interpreter keeps as ints.
struct Mask {
  Value<bool> value;
  Slot<int> slot;
};

template <class T>
Mask compare(Comparison op, const Twin<T>& a, const Twin<T>& b) {
  return {recorded(op, a.value, b.value), a.interpreter->template define<int>([=] {
            return cellwise<int>(common_shape({a.shape(), b.shape()}), [&](Index i) {
              return meaning(op, nth_cell(*a.slot, i), nth_cell(*b.slot, i)) ? 1 : 0;
            });
          })};
}

/// `mask && !rotate(mask, axis, 1)`
inline Mask edges_of(Interpreter& interpreter, const Mask& mask, int axis) {
  return {mask.value && !selvage::rotate(mask.value, axis, 1), interpreter.define<int>([=] {
            const Dense<int> next = rolled(*mask.slot, axis, 1);
            return cellwise<int>(next.shape,
                                 [&](Index i) { return mask.slot->cells[i] * (1 - next.cells[i]); });
          })};
}

template <class T>
Twin<T> select(const Mask& mask, const Twin<T>& a, const Twin<T>& b) {
  return a.then(selvage::select(mask.value, a.value, b.value), [=] {
    return cellwise<T>(common_shape({mask.slot->shape, a.shape(), b.shape()}), [&](Index i) {
      return nth_cell(nth_cell(*mask.slot, i) == 1 ? *a.slot : *b.slot, i);
    });
  });
}

template <class T>
Twin<T> reduce(Binary op, const Twin<T>& x, std::optional<int> axis) {
  return x.then(reduction_of(op, x.value, axis), [=] { return folded(op, *x.slot, axis); });
}

}  // namespace selvage::test::twin
