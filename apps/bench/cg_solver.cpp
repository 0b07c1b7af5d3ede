// Conjugate gradients for an implicit step of diffusion, (1 - laplacian) x = b, with zeros outside. A run is
// one solve from x = 0, which takes about 25 iterations at any size.
#include <numeric>

#include "slab.hpp"
#include "steps.hpp"

namespace bench::cg {

namespace {

namespace sv = selvage;
using sv::Index;

/// Of the residual's squared norm, over that of b.
constexpr double tolerance = 1e-16;

template <class Window>
auto matrix_times(const Window& w) {
  return 5.0 * w(0, 0) - (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1));
}

/// An iteration is two passes, one for each sum, and the product with the matrix is never stored. The first
/// pass also updates x and p, a row ahead. The sums are ordinary ones, kept by column so that they vectorise.
class ByHand {
 public:
  explicit ByHand(const sv::Array<double>& b)
      : b_(b.data()),
        rows_(b.grid().owned().extent(0)),
        columns_(b.shape()[1]),
        slab_(3, rows_, columns_),
        trade_(rows_, columns_, false, 1),
        sums_(columns_) {}

  [[nodiscard]] double solution(Index i, Index j) { return slab_.row(x_field, i)[j]; }

  /// Returns the number of iterations.
  int solve(double squares, int at_most) {
    for (Index i = 0; i < rows_; ++i) {
      std::fill_n(slab_.row(x_field, i), columns_, 0.0);
      std::copy_n(b_ + i * columns_, columns_, slab_.row(r_field, i));
    }
    const double goal = tolerance * squares;
    double alpha = 0;
    double beta = 0;
    int iterations = 0;
    for (; squares > goal && iterations < at_most; ++iterations) {
      alpha = squares / turn(alpha, beta);
      const double next = descend(alpha);
      beta = next / squares;
      squares = next;
    }
    for (Index i = 0; i < rows_; ++i) turn_row(i, alpha, beta);
    return iterations;
  }

 private:
  static constexpr int x_field = 0;
  static constexpr int r_field = 1;
  static constexpr int p_field = 2;

  void turn_row(Index i, double alpha, double beta) {
    double* const x = slab_.row(x_field, i);
    double* const p = slab_.row(p_field, i);
    const double* const r = slab_.row(r_field, i);
    const Index n = columns_;
    SELVAGE_BENCH_INDEPENDENT
    for (Index j = 0; j < n; ++j) {
      x[j] += alpha * p[j];
      p[j] = r[j] + beta * p[j];
    }
  }

  /// Adds `term(j, p, A p)` to the sum of each column j.
  template <class Term>
  void sum_row(Index i, const Term& term) {
    const double* const p = slab_.row(p_field, i);
    const Index stride = slab_.row(p_field, i + 1) - p;
    double* const sums = sums_.data();
    const Index n = columns_;
    SELVAGE_BENCH_INDEPENDENT
    for (Index j = 0; j < n; ++j)
      sums[j] += term(j, p[j], matrix_times([&](Index di, Index dj) { return p[j + di * stride + dj]; }));
  }

  double total() {
    double sum = std::reduce(sums_.begin(), sums_.end());
    std::ranges::fill(sums_, 0.0);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
  }

  /// Takes the last iteration's step in x, turns p, ghosts included, and returns p . A p.
  double turn(double alpha, double beta) {
    trade_.run(slab_, {r_field}, {r_field});
    turn_row(-1, alpha, beta);
    turn_row(0, alpha, beta);
    for (Index i = 0; i < rows_; ++i) {
      turn_row(i + 1, alpha, beta);
      sum_row(i, [](Index /*j*/, double p, double product) { return p * product; });
    }
    return total();
  }

  /// Updates r, and returns r . r.
  double descend(double alpha) {
    for (Index i = 0; i < rows_; ++i) {
      sum_row(i, [r = slab_.row(r_field, i), alpha](Index j, double /*p*/, double product) {
        r[j] -= alpha * product;
        return r[j] * r[j];
      });
    }
    return total();
  }

  const double* b_;
  Index rows_;
  Index columns_;
  Slab slab_;
  RowTrade trade_;
  std::vector<double> sums_;
};

}  // namespace

}  // namespace bench::cg

void bench::measure_cg(const StepCase& test) {
  namespace sv = selvage;
  const auto b = sv::generate(test.grid, Speckled());
  const auto b_squares = sv::sum(b * b);
  const sv::Array<double> solution(test.grid);
  const sv::Array<double> residual(test.grid);
  const sv::Array<double> direction(test.grid);
  const auto squares = sv::scalar(MPI_COMM_WORLD, 0.0);

  sv::Program program;
  const auto p = program.input(direction);
  const auto product = cg::matrix_times(sv::neighbors(p, sv::Stencil::star(1), sv::Boundary::constant(0)));
  const auto alpha = program.input(squares) / sv::sum(p * product);
  const auto r = program.input(residual) - alpha * product;
  const auto next_squares = sv::sum(r * r);
  program.output(solution, program.input(solution) + alpha * p);
  program.output(residual, r);
  program.output(direction, r + next_squares / program.input(squares) * p);
  program.output(squares, next_squares);
  const sv::Array<bool> done = program.output(next_squares <= cg::tolerance * b_squares.item());
  const Compiled compiled = test.compile(program);
  const auto planned = [&] {
    std::fill_n(solution.data(), test.grid.owned().size(), 0.0);
    sv::copy(b, residual);
    sv::copy(b, direction);
    sv::copy(b_squares, squares);
    compiled.plan.set_steps(0);
    compiled.plan.run_until(done, {.at_most = test.steps});
  };

  cg::ByHand hand(b);
  int iterations = 0;
  test.compare(
      compiled, planned, [&] { iterations = hand.solve(b_squares.item(), test.steps); },
      [&] {
        return done.item() && iterations == compiled.plan.steps() &&
               agrees(solution, [&](sv::Index i, sv::Index j) { return hand.solution(i, j); }, 1e-10);
      });
}
