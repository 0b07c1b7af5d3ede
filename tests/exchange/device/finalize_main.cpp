// Kokkos ends while queues, a plan and pending exchanges are alive. From version 5.1 on, it aborts the
// program if one of them still holds an execution-space instance.
#include <cstdio>
#include <cstdlib>

#include "exchange/device/device_field.hpp"
#include "kernels/device/queue.hpp"

namespace sv = selvage;

namespace {

int failures = 0;

void expect(bool holds, const char* fact) {
  if (holds) return;
  std::printf("not true: %s\n", fact);
  ++failures;
}

template <class Body>
bool is_too_late(const Body& body) {
  return sv::test::error_of(body).find("Kokkos has been finalized") != std::string::npos;
}

sv::Halo ring() { return {sv::Grid(MPI_COMM_WORLD, {12}), sv::Stencil::star(1), sv::Boundary::periodic()}; }

/// A periodic line on the host, of which each owned cell holds its global index.
sv::test::Values numbered_cells(const sv::Halo& halo) {
  sv::test::Values cells = sv::test::wrapped_line(halo);
  cells.front() = cells.back() = -1;
  return cells;
}

void outlive_kokkos() {
  Kokkos::initialize();
  static sv::detail::Queue* late_queue = nullptr;
  // Hooks run from the last to the first, so this one follows Selvage's.
  Kokkos::push_finalize_hook([] {
    expect(late_queue->instance() == nullptr, "a queue lets go while Kokkos still runs");
    late_queue->fence();
  });
  sv::detail::Queue queue;
  late_queue = &queue;
  const sv::Halo halo = ring();
  sv::test::Values cells = numbered_cells(halo);
  const sv::Array<double> x(halo.grid());
  sv::Program program;
  program.output(x, sv::rotate(program.input(x), 0, 1));
  const sv::Plan plan = program.compile();
  sv::Pending pending;
  {
    const sv::ExecutionSpace instance;
    queue.bind(&instance);
    plan.run(instance, 1);
    pending = sv::start(instance, halo.of(cells.data(), halo.extents()));
  }
  const bool is_staged = sv::detail::Context::find(MPI_COMM_WORLD)->settings().stage_all &&
                         sv::detail::runs_on_host<sv::ExecutionSpace>;
  Kokkos::finalize();

  if (is_staged) {
    expect(cells == sv::test::wrapped_line(halo), "an exchange of device cells ends before Kokkos");
    expect(is_too_late([&] { sv::exchange(halo.of(cells.data(), halo.extents())); }),
           "a later one is refused");
  }
  pending.finish();
  expect(cells == sv::test::wrapped_line(halo), "a pending exchange gives its ghosts");
  queue.fence();
  expect(is_too_late([&] { queue.upload(nullptr, nullptr, 0); }), "a queue makes no new instance");
}

void without_kokkos() {
  const sv::Halo halo = ring();
  sv::test::Values cells = numbered_cells(halo);
  sv::exchange(halo.of(cells.data(), halo.extents()));
  expect(cells == sv::test::wrapped_line(halo), "a halo works in a program that does not start Kokkos");
  expect(Kokkos::is_initialized() == sv::detail::Context::find(MPI_COMM_WORLD)->device.is_chosen,
         "the device's kernels start it");
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  argc > 1 ? without_kokkos() : outlive_kokkos();
  MPI_Finalize();
  return failures;
}
