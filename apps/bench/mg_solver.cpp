// The V-cycle of the NAS benchmark MG. Both forms build a 27-point stencil from sums that neighbours along
// the last axis share, and leave out the terms whose weight is 0.
#include "multigrid/problem.hpp"
#include "slab.hpp"
#include "steps.hpp"

namespace bench::mg {

namespace {

namespace sv = selvage;
using multigrid::poisson;
using multigrid::restriction;
using multigrid::smoother_a;
using multigrid::Value;
using multigrid::Weights;
using sv::Index;

/// Each of the three takes an offset along the last axis. `x` gives the cell there, `faces` the sum of its
/// four neighbours along the other axes, and `edges` the sum of the four diagonal ones.
template <const Weights& W, class Line>
auto weighted(const Line& x, const Line& faces, const Line& edges) {
  auto sum = W.center * x(0);
  if constexpr (W.face != 0) sum = sum + W.face * (faces(0) + (x(-1) + x(1)));
  sum = sum + W.edge * (edges(0) + (faces(-1) + faces(1)));
  if constexpr (W.corner != 0) sum = sum + W.corner * (edges(-1) + edges(1));
  return sum;
}

template <const Weights& W>
Value applied(const Value& x) {
  const auto around = [](const Value& y, int axis) {
    return sv::rotate(y, axis, -1) + sv::rotate(y, axis, 1);
  };
  const auto line = [](const Value& y) { return [y](Index k) { return sv::rotate(y, 2, k); }; };
  return weighted<W>(line(x), line(around(x, 0) + around(x, 1)), line(around(around(x, 0), 1)));
}

/// `fine` plus the trilinear interpolation of `coarse`, whose points are the odd ones of `fine`.
Value prolonged(Value fine, const Value& coarse) {
  const auto lattice = [](const Value& y, int axis, Index odd) {
    return odd == 1 ? y : 0.5 * (sv::rotate(y, axis, -1) + y);
  };
  for (int corner = 0; corner < 8; ++corner) {
    const sv::Point first = {corner / 4, corner / 2 % 2, corner % 2};
    const sv::Ranges cells = {
        {first[0], sv::to_end, 2}, {first[1], sv::to_end, 2}, {first[2], sv::to_end, 2}};
    const Value part = lattice(lattice(lattice(coarse, 0, first[0]), 1, first[1]), 2, first[2]);
    fine = sv::update_slice(fine, sv::slice(fine, cells) + part, cells);
  }
  return fine;
}

/// The correction for the residual `fine`, on the next coarser grid.
Value correction(sv::Program& program, const Value& fine) {
  const sv::Range odd(1, sv::to_end, 2);
  const Value r = sv::slice(applied<restriction>(fine), {odd, odd, odd});
  if (r.shape()[0] == 2) return applied<smoother_a>(r);
  const Value e = prolonged(program.full(r.grid(), 0.0), correction(program, r));
  return e + applied<smoother_a>(r - applied<poisson>(e));
}

sv::Program in_operators(const sv::Array<double>& solution, const sv::Array<double>& residual,
                         const sv::Array<double>& charges) {
  sv::Program program;
  const Value v = program.input(charges);
  Value u = prolonged(program.input(solution), correction(program, program.input(residual)));
  u = u + applied<smoother_a>(v - applied<poisson>(u));
  program.output(solution, u);
  program.output(residual, v - applied<poisson>(u));
  return program;
}

/// The planes `lo` to `hi` of a periodic cube, with a shell of ghosts.
class Cube {
 public:
  Cube(Index side, Index first, Index past)
      : n(side), lo(first), hi(past), slab_(static_cast<int>(hi - lo + 2), n, n), peers_(slab_peers(true)) {}

  /// `plane` is a global index.
  [[nodiscard]] double* row(Index plane, Index j) { return slab_.row(static_cast<int>(plane - lo + 1), j); }
  [[nodiscard]] bool is_whole() const { return hi - lo == n; }

  /// Calls `compute(plane, j, row)` for each row of some planes, and fills the ghosts within them.
  template <class Compute>
  void sweep(Index first, Index past, const Compute& compute) {
    for (Index plane = first; plane < past; ++plane) {
      for (Index j = 0; j < n; ++j) {
        double* const cells = row(plane, j);
        compute(plane, j, cells);
        cells[-1] = cells[n - 1];
        cells[n] = cells[0];
      }
      std::copy_n(row(plane, n - 1) - 1, n + 2, row(plane, -1) - 1);
      std::copy_n(row(plane, 0) - 1, n + 2, row(plane, n) - 1);
    }
  }

  /// The same for all planes and all ghosts.
  template <class Compute>
  void sweep(const Compute& compute) {
    sweep(lo, hi, compute);
    trade();
  }

  /// The same on a whole cube, of which each rank computes some planes.
  template <class Compute>
  void share(Index first, Index past, const Compute& compute) {
    std::fill(start(0), start(n), 0.0);
    sweep(first, past, compute);
    MPI_Allreduce(MPI_IN_PLACE, start(0), static_cast<int>(start(n) - start(0)), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
    trade();
  }

  Index n;
  Index lo;
  Index hi;

 private:
  [[nodiscard]] double* start(Index plane) { return row(plane, -1) - 1; }

  void trade() {
    const auto count = static_cast<int>(row(lo, n) + n + 1 - start(lo));
    if (is_whole()) {
      std::copy_n(start(n - 1), count, start(-1));
      std::copy_n(start(0), count, start(n));
      return;
    }
    MPI_Request requests[4];
    MPI_Irecv(start(lo - 1), count, MPI_DOUBLE, peers_.first, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(start(hi), count, MPI_DOUBLE, peers_.second, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(start(hi - 1), count, MPI_DOUBLE, peers_.second, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(start(lo), count, MPI_DOUBLE, peers_.first, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  }

  Slab slab_;
  std::pair<int, int> peers_;
};

/// One sweep in place for each operation, as in NASA's code. Every rank holds the whole of the small grids.
class ByHand {
 public:
  explicit ByHand(const sv::Array<double>& charges)
      : charges_(charges.data()), lines_(2, 1, charges.shape()[0]) {
    const Index ranks = charges.grid().ranks()[0];
    Index lo = charges.grid().owned().lo[0];
    Index hi = charges.grid().owned().hi[0];
    for (Index n = charges.shape()[0]; n >= 2; n /= 2, lo /= 2, hi /= 2) {
      if (n < 4 * ranks) lo = 0, hi = n;
      levels_.push_back({Cube(n, lo, hi), Cube(n, lo, hi)});
    }
    levels_[0].r.sweep(
        [&](Index plane, Index j, double* r) { std::copy_n(charge_row(plane, j), levels_[0].r.n, r); });
  }

  [[nodiscard]] double solution(Index r, Index k) {
    Cube& u = levels_[0].u;
    return u.row(u.lo + r / u.n, r % u.n)[k];
  }

  void cycle() {
    for (std::size_t l = 1; l < levels_.size(); ++l) restrict_to(levels_[l].r, levels_[l - 1].r);
    Level& last = levels_.back();
    last.u.sweep([&](Index plane, Index j, double* e) {
      stencil_row<smoother_a>(last.r, plane, j, [e](Index k, double sum) { e[k] = sum; });
    });
    for (std::size_t l = levels_.size() - 1; l-- > 0;) {
      Level& level = levels_[l];
      prolong(level.u, levels_[l + 1].u, l > 0);
      find_residual(level, l == 0);
      level.u.sweep([&](Index plane, Index j, double* u) {
        stencil_row<smoother_a>(level.r, plane, j, [u](Index k, double sum) { u[k] += sum; });
      });
    }
    find_residual(levels_[0], true);
  }

 private:
  struct Level {
    Cube u;
    Cube r;
  };

  [[nodiscard]] const double* charge_row(Index plane, Index j) const {
    const Cube& u = levels_[0].u;
    return charges_ + ((plane - u.lo) * u.n + j) * u.n;
  }

  /// Calls `store(k, the stencil's sum)` for a row's cells, or with a stride of 2 for its odd ones.
  template <const Weights& W, int Stride = 1, class Store>
  [[gnu::flatten]] void stencil_row(Cube& cube, Index plane, Index j, const Store& store) {
    const double* const x = cube.row(plane, j);
    const Index across = cube.row(plane + 1, j) - x;
    const Index down = cube.row(plane, j + 1) - x;
    double* const faces = lines_.row(0, 0);
    double* const edges = lines_.row(1, 0);
    const Index n = cube.n;
    const auto around = [=](Index k) { return x[k - across] + x[k + across]; };
    SELVAGE_BENCH_INDEPENDENT
    for (Index k = 0; k < n; ++k) {
      faces[k] = around(k) + (x[k - down] + x[k + down]);
      edges[k] = around(k - down) + around(k + down);
    }
    for (double* const line : {faces, edges}) line[-1] = line[n - 1], line[n] = line[0];
    SELVAGE_BENCH_INDEPENDENT
    for (Index k = 0; k < n / Stride; ++k) {
      const auto line = [k](const double* y) {
        return [cell = y + Stride * k + Stride - 1](Index d) { return cell[d]; };
      };
      store(k, weighted<W>(line(x), line(faces), line(edges)));
    }
  }

  void find_residual(Level& level, bool finest) {
    level.r.sweep([&](Index plane, Index j, double* r) {
      const double* const v = finest ? charge_row(plane, j) : r;
      stencil_row<poisson>(level.u, plane, j, [r, v](Index k, double sum) { r[k] = v[k] - sum; });
    });
  }

  void restrict_to(Cube& coarse, Cube& fine) {
    const auto compute = [&](Index plane, Index j, double* r) {
      stencil_row<restriction, 2>(fine, 2 * plane + 1, 2 * j + 1, [r](Index k, double sum) { r[k] = sum; });
    };
    if (coarse.is_whole() && !fine.is_whole()) {
      coarse.share(fine.lo / 2, fine.hi / 2, compute);
    } else {
      coarse.sweep(compute);
    }
  }

  /// The mean of a cell with itself is that cell, so one formula serves odd and even planes and rows.
  void prolong(Cube& fine, Cube& coarse, bool from_zero) {
    double* const line = lines_.row(0, 0);
    const Index n = coarse.n;
    fine.sweep([&, line, n](Index plane, Index j, double* u) {
      const Index low_plane = (plane + 1) / 2 - 1;
      const Index low_row = (j + 1) / 2 - 1;
      const double* const a = coarse.row(low_plane, low_row);
      const double* const b = coarse.row(plane / 2, low_row);
      const double* const c = coarse.row(low_plane, j / 2);
      const double* const d = coarse.row(plane / 2, j / 2);
      SELVAGE_BENCH_INDEPENDENT
      for (Index k = 0; k < n; ++k) line[k] = 0.25 * ((a[k] + b[k]) + (c[k] + d[k]));
      line[-1] = line[n - 1];
      if (from_zero) std::fill_n(u, 2 * n, 0.0);
      SELVAGE_BENCH_INDEPENDENT
      for (Index k = 0; k < n; ++k) {
        u[2 * k] += 0.5 * (line[k - 1] + line[k]);
        u[2 * k + 1] += line[k];
      }
    });
  }

  const double* charges_;
  Slab lines_;
  std::vector<Level> levels_;
};

}  // namespace

}  // namespace bench::mg

void bench::measure_mg(const StepCase& test) {
  namespace sv = selvage;
  const sv::Array<double> charges = multigrid::charges_on(test.grid);
  const sv::Array<double> u(test.grid);
  const sv::Array<double> r(test.grid);
  sv::copy(charges, r);
  const Compiled compiled = test.compile(mg::in_operators(u, r, charges));
  mg::ByHand hand(charges);
  const auto& known = *std::ranges::find(multigrid::classes, u.shape()[0], &multigrid::ProblemClass::size);
  test.compare(compiled, test.run_of(compiled.plan), test.repeated([&] { hand.cycle(); }), [&] {
    for (sv::Index cycle = test.steps; cycle < known.cycles; ++cycle) {
      compiled.plan.run();
      hand.cycle();
    }
    return std::abs(multigrid::norm_of(r) / known.norm - 1) < 1e-8 &&
           agrees(u, [&](sv::Index row, sv::Index k) { return hand.solution(row, k); });
  });
}
