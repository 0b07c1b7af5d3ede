// The transport, linked with the real NCCL and CUDA runtime.
#include <gmock/gmock.h>

#include <cstdlib>

#include "comm/transport/device_transport.hpp"

namespace selvage::test {
namespace {

TEST(RealNccl, WithNoGpuInSightEveryRankIsToldSo) {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  std::string why_not;
  EXPECT_EQ(detail::open_nccl({MPI_COMM_WORLD, -1, 10}, why_not), nullptr);
  EXPECT_THAT(why_not, testing::StartsWith("on rank 0, there is no GPU ("));
}

}  // namespace
}  // namespace selvage::test
