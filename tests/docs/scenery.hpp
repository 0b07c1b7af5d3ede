// What the manual's snippets take for granted, and the serial answers that they are held to.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <selvage/selvage.hpp>

#include "exchange/collective.hpp"
#include "halo/ghosted.hpp"
#include "support/oracle.hpp"
#include "support/world.hpp"

namespace selvage::test {

/// Runs each test in a new working directory, which all ranks share.
class InNewFolder : public testing::Test {
 protected:
  void SetUp() override {
    std::string path = std::filesystem::temp_directory_path() / "selvage-test-XXXXXX";
    if (rank_in() == 0 && ::mkdtemp(path.data()) == nullptr) std::abort();
    std::filesystem::current_path(detail::broadcast_text(MPI_COMM_WORLD, 0, path));
  }

  void TearDown() override {
    const std::filesystem::path folder = std::filesystem::current_path();
    std::filesystem::current_path(before_);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_in() == 0) std::filesystem::remove_all(folder);
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

template <class T = double>
Dense<T> uneven(const Ints& shape) {
  return Dense<T>::make(shape, [&](const Ints& at) { return T(flat(shape, at) * 37 % 101) / 8; });
}

template <class T>
Array<T> spread(const Dense<T>& x) {
  return scatter(Grid(MPI_COMM_WORLD, x.shape), x.cells);
}

/// A code's own split of 11x4x3 cells, in which the ranks lie in reverse order.
inline Box own_split() {
  const int place = size_of() - 1 - rank_in();
  return {.lo = {11 * place / size_of(), 0, 0}, .hi = {11 * (place + 1) / size_of(), 4, 3}};
}

inline const Ints split_shape = {11, 4, 3};

inline std::vector<Ints> star_offsets(Index radius) {
  std::vector<Ints> offsets;
  for (Index k = -radius; k <= radius; ++k) offsets.insert(offsets.end(), {{k, 0, 0}, {0, k, 0}, {0, 0, k}});
  return offsets;
}

/// A shard of that split with two ghosts a side. Its owned cells, and the ghosts that the offsets read, hold
/// the digits of their cells.
inline Dense<double> ghosted_shard(const std::vector<Ints>& offsets = {}, std::array<Pad, 3> pads = {}) {
  const Box own = own_split();
  return Dense<double>::make({own.extent(0) + 4, own.extent(1) + 4, own.extent(2) + 4}, [&](Ints at) {
    for (int a = 0; a < 3; ++a) at[a] += own.lo[a] - 2;
    const auto reads = [&](const Ints& k) {
      return own.contains({at[0] - k[0], at[1] - k[1], at[2] - k[2]});
    };
    if (!own.contains(at) && std::ranges::none_of(offsets, reads)) return sentinel;
    for (int a = 0; a < 3; ++a) {
      const Landing landing = land(at[a], split_shape[a], {pads[a]});
      if (!landing.index) return sentinel;
      at[a] = *landing.index;
    }
    return digits(at);
  });
}

template <class T = double, class Layout = ExecutionSpace::array_layout>
Kokkos::View<T***, Layout> view_of(const Dense<double>& x) {
  const Kokkos::View<T***, Layout> view("view", x.shape[0], x.shape[1], x.shape[2]);
  const auto host = Kokkos::create_mirror_view(view);
  for (const Ints& at : indices_of(x.shape)) host(at[0], at[1], at[2]) = static_cast<T>(x.at(at));
  Kokkos::deep_copy(view, host);
  return view;
}

template <class Volume>
Dense<double> dense_of(const Volume& view) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return Dense<double>::make(Shape(view.extent(0), view.extent(1), view.extent(2)),
                             [&](const Ints& at) { return static_cast<double>(host(at[0], at[1], at[2])); });
}

}  // namespace selvage::test
