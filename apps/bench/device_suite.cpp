// Bandwidth wherever arrays lie, beside that of a plain copy there. Its targets are for a GPU.
#include <fmt/format.h>

#include <algorithm>
#include <selvage/selvage.hpp>

#include "suites.hpp"

namespace bench {

namespace {

namespace sv = selvage;
using sv::Index;

struct Chequered {
  KOKKOS_FUNCTION double operator()(const sv::Point& p) const { return (p[0] + p[1]) % 2 == 0 ? 1 : -1; }
};

/// It halves a chequerboard, and turns its sign.
struct Diffusion {
  KOKKOS_FUNCTION double operator()(const sv::Window<double>& u) const {
    return u(0, 0) + 0.1875 * (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1) - 4.0 * u(0, 0));
  }
};

/// No two of its cells are equal, and an exact sum of them needs more than one double.
struct Cancelling {
  Index n;
  bool transposed = false;

  KOKKOS_FUNCTION double operator()(const sv::Point& p) const {
    const Index cell = transposed ? p[1] * n + p[0] : p[0] * n + p[1];
    // Each odd cell but the last cancels the one before it, so the sum is also the largest cell.
    const Index pair = cell / 2;
    const double size = 0.1 * static_cast<double>(pair + 1);
    return cell == n * n - 1 ? 0 : cell % 2 == 0 ? size : -size;
  }

  [[nodiscard]] double largest() const { return (*this)({n - 1, n - 2}); }
};

/// Marks cells of a periodic cube with one layer of ghosts by their place in it.
struct MarkCube {
  sv::View<double, 3> cube;
  Index side;

  [[nodiscard]] KOKKOS_FUNCTION Index place(Index i) const {
    return i == 0 ? side - 1 : i > side ? 0 : i - 1;
  }

  [[nodiscard]] KOKKOS_FUNCTION double mark(Index i, Index j, Index k) const {
    return static_cast<double>((place(i) * side + place(j)) * side + place(k));
  }

  KOKKOS_FUNCTION void operator()(Index i, Index j, Index k) const { cube(i, j, k) = mark(i, j, k); }

  [[nodiscard]] bool is_all_marked() const {
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), cube);
    const Index n = side + 2;
    for (Index cell = 0; cell < n * n * n; ++cell) {
      if (host.data()[cell] != mark(cell / n / n, cell / n % n, cell % n)) return false;
    }
    return true;
  }
};

bool is_multiple_of(const sv::Array<double>& x, double factor, const sv::Array<double>& of) {
  sv::Program program;
  const sv::Array<double> error =
      program.output(sv::max(sv::abs(program.input(x) - factor * program.input(of))));
  program.compile().run();
  return error.item() == 0;
}

Form fenced(const char* name, const std::function<void()>& run, const std::function<bool()>& verify = {}) {
  return {name,
          [run] {
            run();
            Kokkos::fence();
          },
          verify};
}

Form plain_copy(const sv::Array<double>& from, const sv::Array<double>& to) {
  return fenced("one copy",
                [=] { Kokkos::deep_copy(sv::ExecutionSpace(), sv::view<2>(to), sv::view<2>(from)); });
}

constexpr bool on_host = sv::detail::runs_on_host<sv::ExecutionSpace>;

/// Times cases on arrays of n x n doubles, each beside a copy of one such array.
class Bandwidths {
 public:
  Bandwidths(Index n, const Options& options, Table& table, Results& results)
      : n_(n),
        grid_(MPI_COMM_WORLD, {n, n}),
        spare_(grid_),
        options_(options),
        table_(table),
        results_(results) {}

  void multi_ops() {
    const sv::Array<double> x = sv::generate(grid_, Chequered());
    const sv::Ranges all = {{0, n_}, {0, n_}};
    for (const int axis : {0, 1}) {
      const auto rotated = sv::multi_rotate(x, axis, 2, 2);
      // One read and five writes, against one of each.
      measure(
          fmt::format("multi_rotate along axis {}", axis), x, 3, 0.9,
          [&] { sv::multi_rotate(x, axis, 2, 2, rotated); },
          [&] { return is_multiple_of(rotated[0], 1, x) && is_multiple_of(rotated[3], -1, x); });
    }
    for (const int axis : {0, 1}) {
      const auto slices = sv::multi_slice(x, all, axis, 2, 2);
      const sv::Array<double> first = sv::generate(slices[0].grid(), Chequered());
      const double kept = static_cast<double>(n_ - 4) / static_cast<double>(n_);
      measure(
          fmt::format("multi_slice along axis {}", axis), x, (1 + 5 * kept) / 2, 0.9,
          [&] { sv::multi_slice(x, all, axis, 2, 2, slices); },
          [&] { return is_multiple_of(slices[0], 1, first) && is_multiple_of(slices[3], -1, first); });
    }
  }

  void diffusion() {
    constexpr Index steps = 16;
    const sv::Array<double> start = sv::generate(grid_, Chequered());
    const sv::Array<double> u(grid_);
    const auto plan_from = [&](const sv::Array<double>& source) {
      sv::Program program;
      program.output(u, sv::map(Diffusion(), sv::neighbors(program.input(source), sv::Stencil::star(1),
                                                           sv::Boundary::periodic())));
      return program.compile();
    };
    const sv::Plan once = plan_from(start);
    measure(
        "one map step", start, 1, 0.85, [&] { once.run(); }, [&] { return is_multiple_of(u, -0.5, start); });
    // Starting afresh keeps the cells from dwindling to denormals, and counts as one more step.
    const sv::Plan loop = plan_from(u);
    const auto run = [&] {
      sv::copy(start, u);
      loop.run(steps);
    };
    measure(fmt::format("{} map steps in place", steps), start, steps + 1, 0.85, run,
            [&] { return is_multiple_of(u, 1.0 / (1 << steps), start); });
  }

  void reductions_and_transpose() {
    const Cancelling cells{n_};
    const sv::Array<double> x = sv::generate(grid_, cells);
    const auto planned = [&](const char* name, double copies, double target, const auto& operation,
                             const auto& is_right) {
      sv::Program program;
      const sv::Array<double> result = program.output(operation(program.input(x)));
      const sv::Plan plan = program.compile();
      measure(name, x, copies, target, [&] { plan.run(); }, [&] { return is_right(result); });
    };
    const auto is_largest = [&](const sv::Array<double>& result) { return result.item() == cells.largest(); };
    planned("max", 0.5, 0.9, [](const sv::Value<double>& v) { return sv::max(v); }, is_largest);
    planned("exact sum", 0.5, 0.6, [](const sv::Value<double>& v) { return sv::sum(v); }, is_largest);
    planned(
        "transpose", 1, 0.7, [](const sv::Value<double>& v) { return sv::transpose(v); },
        [&](const sv::Array<double>& result) {
          return is_multiple_of(result, 1, sv::generate(result.grid(), Cancelling{n_, true}));
        });
  }

 private:
  /// `run` must move as many bytes as so many copies of `x` do.
  void measure(const std::string& what, const sv::Array<double>& x, double copies, double target,
               const std::function<void()>& run, const std::function<bool()>& is_right) {
    const std::string name = fmt::format("{}, {}^2", what, n_);
    const auto verify = [&] {
      run();
      return is_right();
    };
    const auto seconds =
        table_.measure(name, {fenced("Selvage", run, verify), plain_copy(x, spare_)}, options_.effort);
    results_.figures.push_back({name + ": share of the copy's bandwidth", copies * seconds[1] / seconds[0],
                                on_host ? Figure::Bound::none : Figure::Bound::at_least, target});
  }

  Index n_;
  sv::Grid grid_;
  sv::Array<double> spare_;
  const Options& options_;
  Table& table_;
  Results& results_;
};

void measure_small_halo(const Options& options, Results& results) {
  constexpr Index side = 32;
  const sv::Halo halo(sv::Grid(MPI_COMM_SELF, {side, side, side}), sv::Stencil::box(1),
                      sv::Boundary::periodic());
  std::vector<MarkCube> cubes;
  for (const char* name : {"u", "v", "w"})
    cubes.push_back({sv::View<double, 3>(std::string(name), side + 2, side + 2, side + 2), side});
  const auto run = [&] { halo.exchange(cubes[0].cube, cubes[1].cube, cubes[2].cube); };
  const auto verify = [&] {
    for (const MarkCube& cube : cubes) sv::for_each(halo.owned(), cube, Kokkos::LayoutRight());
    run();
    return std::ranges::all_of(cubes, &MarkCube::is_all_marked);
  };
  const std::string name = "periodic halo of three 32^3 fields on one rank";
  Table table{fmt::format("Latency on {}", sv::ExecutionSpace::name())};
  const sv::View<double, 1> cell("cell", 1);
  const auto launch = [&] { Kokkos::deep_copy(sv::ExecutionSpace(), cell, 1.0); };
  const auto seconds =
      table.measure(name, {fenced("Selvage", run, verify), fenced("one launch", launch)}, options.effort);
  results.figures.push_back({name + ": microseconds", 1e6 * seconds[0],
                             on_host ? Figure::Bound::none : Figure::Bound::at_most, 15});
  results.tables.push_back(table);
}

}  // namespace

void device_suite(const Options& options, Results& results) {
  const Index n = options.quick ? 64 : on_host ? 4096 : 16384;
  Table table{fmt::format("Bandwidth on {}", sv::ExecutionSpace::name())};
  Bandwidths(n / 2, options, table, results).multi_ops();
  Bandwidths large(n, options, table, results);
  large.diffusion();
  large.reductions_and_transpose();
  results.tables.push_back(table);
  measure_small_halo(options, results);
}

}  // namespace bench
