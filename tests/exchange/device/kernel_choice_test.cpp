// SELVAGE_KERNELS.
#include <cstdlib>

#include "exchange/device/device_field.hpp"

namespace selvage::test {
namespace {

/// Sets SELVAGE_KERNELS while `body(comm)` runs on a new communicator.
template <class Body>
void with_kernels(const char* name, const Body& body) {
  const char* old = std::getenv("SELVAGE_KERNELS");
  const std::string saved = old != nullptr ? old : "";
  setenv("SELVAGE_KERNELS", name, 1);
  on_ranks(size_of(), body);
  setenv("SELVAGE_KERNELS", saved.c_str(), 1);
}

/// Whether the exchange of a view in host memory goes the way of a device's cells.
bool host_cells_take_the_device_path(MPI_Comm comm) {
  const Halo halo(Grid(comm, {3 * size_of(comm)}), Stencil::star(1), Boundary::periodic());
  Values cells = values_of(numbered_line(halo));
  exchange(halo.of(cells.data(), halo.extents()));
  EXPECT_EQ(cells, wrapped_line(halo));
  return detail::Context::find(comm)->device.is_chosen;
}

TEST(KernelChoice, DeviceTakesHostCellsOnlyWhereThereIsNoGpu) {
  with_kernels("auto", [](MPI_Comm comm) { EXPECT_FALSE(host_cells_take_the_device_path(comm)); });
  with_kernels("device", [](MPI_Comm comm) {
    EXPECT_EQ(host_cells_take_the_device_path(comm), detail::runs_on_host<ExecutionSpace>);
  });
}

TEST(KernelChoice, ABadValueIsAnErrorOnEveryRank) {
  with_kernels(rank_in() == 0 ? "gpu" : "device", [](MPI_Comm comm) {
    EXPECT_ERROR(rank_in() == 0
                     ? "SELVAGE_KERNELS is \"gpu\"; set it to auto, generated, interpreted or device"
                     : "SELVAGE_KERNELS is not valid on another rank",
                 Grid(comm, {4}));
  });
  if (size_of() == 1) GTEST_SKIP() << "the rest needs 2 ranks";
  with_kernels(rank_in() == 0 ? "device" : "", [](MPI_Comm comm) {
    EXPECT_ERROR("SELVAGE_KERNELS is device on some ranks and auto on others", Grid(comm, {4}));
  });
}

}  // namespace
}  // namespace selvage::test
