// Fields in the default memory space, so that these tests run on a GPU where there is one.
#pragma once

#include <selvage/selvage.hpp>

#include "support/errors.hpp"
#include "support/grids.hpp"

namespace selvage::test {

using Line = View<double, 1>;
using Values = std::vector<double>;

/// Sets the cells from `first` up to `past` to `value + step * (i - first)`, after `delay` rounds of idle
/// work.
struct SlowFill {
  Line line;
  Index first;
  Index past;
  double value;
  double step;
  Index delay;

  KOKKOS_FUNCTION void operator()(Index /*thread*/) const {
    volatile double idle = 0;
    for (Index i = 0; i < delay; ++i) idle = idle + 1;
    for (Index i = first; i < past; ++i) line(i) = value + step * static_cast<double>(i - first);
  }

  void launch() const { Kokkos::parallel_for("fill", detail::IndexRange<ExecutionSpace>(0, 1), *this); }
};

/// A view for a halo on one axis, whose owned cells hold their global indices.
inline Line numbered_line(const Halo& halo) {
  Line line("line", halo.extents()[0]);
  SlowFill{line, halo.owned().lo[0], halo.owned().hi[0], static_cast<double>(halo.grid().owned().lo[0]), 1, 0}
      .launch();
  return line;
}

inline Values values_of(const Line& line) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), line);
  return {host.data(), host.data() + host.size()};
}

/// What such a view holds after a periodic exchange.
inline Values wrapped_line(const Halo& halo) {
  const Index n = halo.grid().shape()[0];
  Values cells(halo.extents()[0]);
  for (Index i = 0; i < std::ssize(cells); ++i) {
    cells[i] = static_cast<double>((halo.grid().owned().lo[0] - halo.owned().lo[0] + i + n) % n);
  }
  return cells;
}

/// Runs `body(comm)` with each way that device cells can travel here.
template <class Body>
void on_every_device_path(const Body& body) {
  using Choice = detail::Settings::Choice;
  std::vector<Path> ways = {{"by MPI", [](detail::Settings& settings) {
                               settings.transport = Choice::mpi;
                               settings.stage_all = true;
                             }}};
  for (const Path& path : paths()) {
    detail::Settings settings;
    path.second(settings);
    if (settings.stage_all) ways.push_back(path);
  }
  for (const auto& [name, change] : ways) {
    SCOPED_TRACE(name);
    with_settings(change, body);
  }
}

}  // namespace selvage::test
