// NCCL must end before Kokkos, and Kokkos before MPI. With an argument, an exception is unwinding the stack
// by then.
#include <algorithm>
#include <cstdio>

#include "exchange/device/device_field.hpp"

namespace {

void exchange_and_leave(int argc, char** argv) {
  namespace sv = selvage;
  const sv::Runtime runtime(argc, argv);
  sv::detail::Settings settings;
  sv::test::use_nccl(settings);
  static_cast<void>(sv::detail::Context::of("test", MPI_COMM_WORLD, settings));
  // Hooks run from the last to the first, so this one follows Selvage's.
  Kokkos::push_finalize_hook([] { sv::test::nccl_double().calls.emplace_back("Kokkos::finalize"); });
  const sv::Halo halo(sv::Grid(MPI_COMM_WORLD, {12}), sv::Stencil::star(1), sv::Boundary::periodic());
  halo.exchange(sv::test::numbered_line(halo));
  sv::test::nccl_double().calls.clear();
  if (argc > 1) throw std::runtime_error(argv[1]);
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> expected = {"ncclCommFinalize", "ncclCommDestroy", "cudaStreamDestroy",
                                       "Kokkos::finalize"};
  try {
    exchange_and_leave(argc, argv);
  } catch (const std::runtime_error&) {
    expected = {"ncclCommAbort", "cudaStreamDestroy", "Kokkos::finalize"};
  }
  const selvage::test::NcclDouble& seen = selvage::test::nccl_double();
  for (const std::string& call : seen.calls) std::puts(call.c_str());
  return seen.calls == expected && seen.broken_rules.empty() ? 0 : 1;
}
