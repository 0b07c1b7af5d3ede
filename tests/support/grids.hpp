#pragma once

#include <gtest/gtest.h>

#include <selvage/exchange/grid.hpp>

#include "comm/context/context.hpp"
#include "kernels/device/memory.hpp"
#include "support/nccl_double.hpp"
#include "support/random.hpp"
#include "support/thresholds.hpp"
#include "support/world.hpp"

namespace selvage::test {

/// A chosen grid, a given one, or one adopted in a shuffled rank order.
inline Grid random_grid(Random& random, MPI_Comm comm, const Ints& shape) {
  if (shape.empty() || random.one_in(4)) return {comm, shape};
  Grid given(comm, shape, random.options(shape, size_of(comm)));
  if (given.size() == 0 || random.one_in(2)) return given;
  return Grid::adopt(comm, given.owned(static_cast<int>(random.permutation(size_of(comm))[rank_in(comm)])));
}

/// Runs `body(comm)` on a duplicate of the world, for which `change` has altered the environment's settings.
template <class Change, class Body>
void with_settings(const Change& change, const Body& body) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  detail::Settings settings = detail::Settings::from_environment(comm);
  change(settings);
  // A real device has its cells on it already, and cannot read those of the host.
  if (detail::default_space() == detail::Space::device)
    settings.stage_all = settings.mpi_reads_device = false;
  static_cast<void>(detail::Context::of("test", comm, settings));
  body(comm);
  MPI_Comm_free(&comm);
}

using Path = std::pair<const char*, void (*)(detail::Settings&)>;

/// The first is the usual one.
inline const std::vector<Path>& paths() {
  using detail::Settings;
  static const std::vector<Path> all = {
      {"usual", [](Settings&) {}},
      {"messages in pieces", [](Settings& settings) { settings.piece_bytes = 61; }},
      {"notes at every wait", [](Settings& settings) { settings.stall_seconds = 0; }},
      {"two ranks a node", [](Settings& settings) { settings.ranks_per_node = 2; }},
      {"little shared memory", [](Settings& settings) { settings.shared_bytes = 12288; }},
      {"device kernels and staging", [](Settings& settings) { settings.stage_all = true; }},
      {"device kernels and GPU-aware MPI",
       [](Settings& settings) {
         settings.stage_all = settings.mpi_reads_device = true;
         settings.piece_bytes = 1000;
       }},
#ifdef SELVAGE_TEST_NCCL_DOUBLE
      {"device kernels and the double of NCCL", use_nccl},
#endif
  };
  return all;
}

/// Runs `body(comm, random)` for `seeds` seeds with the usual settings, and for fewer on each path that only
/// large or unusual jobs take. The seed also draws the thresholds.
template <class Body>
void on_every_path(int seeds, const Body& body) {
  int seed = 0;
  for (const auto& [name, change] : paths()) {
    SCOPED_TRACE(name);
    const int past = seed + cases(seed == 0 ? seeds : seeds / 4);
    with_settings(change, [&](MPI_Comm comm) {
      for (; seed < past; ++seed) {
        SCOPED_TRACE(testing::Message() << "seed " << seed);
        const RandomThresholds drawn(seed);
        Random random(seed);
        body(comm, random);
      }
    });
  }
  // Nearly all thresholds are about one rank's own work, and one rank repeats a case quickly.
  for (const int past = seed + cases(seeds / 4); size_of() == 1 && seed < past; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const bool on_device = seed % 4 == 0;
    with_settings([&](detail::Settings& settings) { settings.stage_all = on_device; },
                  [&](MPI_Comm comm) {
                    for (const Index cap : rising_caps(seed)) {
                      const RandomThresholds drawn(seed, cap);
                      Random random(seed);
                      body(comm, random);
                    }
                  });
  }
}

}  // namespace selvage::test
