// Shallow water and the cavity in plain MPI: one exchange a step, with one message per neighbour, and rows in
// vector loops. Each cell gets the arithmetic of the mini-app, so the bits are the same.
#pragma once

#include <cstddef>

#include "cavity/model.hpp"
#include "shallow_water/model.hpp"
#include "slab.hpp"

namespace bench {

class HandWater {
 public:
  /// If `fused`, each row of fluxes is used while it is in cache. If not, they are whole fields, in a sweep
  /// of their own, as in NCAR's code.
  HandWater(std::ptrdiff_t rows, std::ptrdiff_t columns, const shallow_water::Constants& constants,
            bool fused);

  /// A row of one of the mini-app's six fields.
  [[nodiscard]] double* row(int field, std::ptrdiff_t i) {
    return field < 3 ? now_.row(field, i) : old_.row(field - 3, i);
  }

  void step(bool first);

 private:
  [[nodiscard]] double* flux(int field, std::ptrdiff_t i) { return fluxes_.row(field, fused_ ? i & 1 : i); }
  void flux_row(std::ptrdiff_t i);
  void leap_row(std::ptrdiff_t i, double tau, double alpha);

  std::ptrdiff_t rows_;
  std::ptrdiff_t columns_;
  shallow_water::Constants constants_;
  bool fused_;
  Slab now_;
  Slab old_;
  Slab fluxes_;
  RowTrade trade_;
};

/// Two lattices, and one sweep that pulls and collides. The walls are ghosts, so the loop has no branch.
class HandCavity {
 public:
  HandCavity(std::ptrdiff_t rows, const cavity::Constants& constants);

  [[nodiscard]] double* row(int population, std::ptrdiff_t i) { return now_.row(population, i); }

  void step(bool first);

 private:
  void bounce_ends(std::ptrdiff_t i);

  std::ptrdiff_t rows_;
  cavity::Constants constants_;
  Slab now_;
  Slab next_;
  RowTrade trade_;
};

}  // namespace bench
