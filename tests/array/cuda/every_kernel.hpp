// A program with every operator on every kind of cell, and a comparison of any program with the interpreter.
#pragma once

#include <complex>
#include <cstring>

#include "array/plans/planned.hpp"
#include "base/cell_types.hpp"
#include "compiler/graph/tables.hpp"

namespace selvage::test {

struct EveryKernel {
  explicit EveryKernel(MPI_Comm comm) : grid(comm, {100}) {
    add<bool>();
    add<std::int8_t>();
    add<std::uint16_t>();
    add<std::int32_t>();
    add<std::uint64_t>();
    add<float>();
    add<double>();
    add<std::complex<float>>();
    add<std::complex<double>>();
  }

  Grid grid;
  Program program;
  std::vector<detail::AnyArray> results;

 private:
  /// With the periods 1 and 10, two of them have all pairs of ten numbers.
  template <class T>
  Value<T> numbers(Index period) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const double some[] = {0, -0.0, 1, -1, 2.5, -7.75, 0.3, 1e30, -infinity, std::nan("")};
    const auto cells = cellwise<double>({100}, [&](Index i) { return some[i / period % 10]; });
    return program.input(cast<T>(scatter(grid, cells.cells)));
  }

  template <class T>
  void keep(const Value<T>& value) {
    results.push_back(program.output(value));
  }

  template <class T>
  void add() {
    const Value<T> a = numbers<T>(1);
    Value<T> b = numbers<T>(10);
    if constexpr (detail::Complex<T>) b = b * T(1, 2);
    for (int row = 0; row < std::ssize(detail::operator_table); ++row) {
      const auto code = static_cast<detail::Operator>(row);
      const detail::OperatorInfo& info = detail::info_of(code);
      if (!contains(info.domain, detail::cell_type_of<T>()) || code >= detail::Operator::cast) continue;
      if (detail::is_comparison(code)) {
        keep(detail::applied<bool, Value<T>>(code, {a, b}));
      } else {
        keep(info.arity == 1 ? detail::applied<T, Value<T>>(code, {a})
                             : detail::applied<T, Value<T>>(code, {a, b}));
      }
    }
    const Value<T> chosen = select(a == b, a, shift(b, 0, 1, Boundary::constant(T(1))));
    keep(cast<std::complex<double>>(chosen));
    if constexpr (!detail::Complex<T>) {
      keep(cast<std::int16_t>(chosen));
      keep(min(chosen));
      keep(max(chosen));
    }
    if constexpr (!std::is_same_v<T, bool>)
      keep(add_at(shift(chosen, 0, -2, Boundary::symmetric().negated()), {{3}, {3}}, T(2)));
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      keep(sum(chosen));
      keep(prod(chosen | T{1}));
    }
  }
};

/// This rank's cells, with all NaNs alike.
inline detail::Bytes settled_bytes(const detail::AnyArray& array) {
  detail::Bytes bytes;
  array.read_on_host([&](const std::byte* cells) { bytes.assign(cells, cells + array.bytes()); });
  detail::with_number(detail::real_number_of(array.type()).value(), [&]<class T>(T number) {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(T)) {
      std::memcpy(&number, &bytes[at], sizeof(T));
      if (std::isnan(number)) std::memset(&bytes[at], 0xFF, sizeof(T));
    }
  });
  return bytes;
}

/// Runs the program from the same cells with those options and with no rule or generated code, and expects
/// the same bits in `arrays`, which are all that it writes. Returns the first plan's explanation.
inline std::string beside_interpreter(const Program& program, const std::vector<detail::AnyArray>& arrays,
                                      Index steps, const CompileOptions& options = {}) {
  const auto contents = [&] {
    std::vector<detail::Bytes> all(arrays.size());
    std::ranges::transform(arrays, all.begin(), settled_bytes);
    return all;
  };
  const std::vector<detail::Bytes> before = contents();
  const Plan plan = program.compile(options);
  plan.run(steps);
  const std::vector<detail::Bytes> after = contents();
  for (std::size_t i = 0; i < arrays.size(); ++i)
    arrays[i].write_on_host([&](std::byte* cells) { std::ranges::copy(before[i], cells); });
  program.compile({.optimize = false, .kernels = Kernels::interpreted}).run(steps);
  const std::vector<detail::Bytes> expected = contents();
  for (std::size_t i = 0; i < arrays.size(); ++i)
    EXPECT_TRUE(after[i] == expected[i])
        << "array " << i << " of " << detail::to_string(arrays[i].type()) << "\n"
        << plan.explain();
  return plan.explain();
}

}  // namespace selvage::test
