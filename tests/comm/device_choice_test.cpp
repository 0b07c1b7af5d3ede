#include "comm/context/device_choice.hpp"

#include <gmock/gmock.h>

#include <string>

namespace selvage::test {
namespace {

using namespace detail;
using Choice = Settings::Choice;

constexpr MpiFacts unaware = {};
constexpr MpiFacts mpich = {.reads_device = true};
constexpr MpiFacts open_mpi_4 = {.reads_device = true, .open_mpi_version = 4};
constexpr MpiFacts open_mpi_5 = {.reads_device = true, .open_mpi_version = 5};
constexpr MpiFacts cray = {.reads_device = true, .is_cray = true};
constexpr MpiFacts unaware_cray = {.is_cray = true};

/// The ways that are tried, in their order.
std::string ways(Choice asked, int ranks, int nodes, bool has_nccl, const MpiFacts& mpi) {
  const DeviceChoice choice = choose_device_path({asked, ranks, nodes, has_nccl, mpi});
  return std::string(choice.tries_nccl ? "nccl " : "") + (choice.uses_mpi ? "mpi" : "host");
}

TEST(DeviceChoice, AutoTriesNcclThenAGpuAwareMpi) {
  EXPECT_EQ(ways(Choice::automatic, 8, 2, true, mpich), "nccl mpi");
  EXPECT_EQ(ways(Choice::automatic, 8, 2, true, open_mpi_5), "nccl mpi");
  EXPECT_EQ(ways(Choice::automatic, 8, 2, true, unaware), "nccl host");
  EXPECT_EQ(ways(Choice::automatic, 8, 2, false, mpich), "mpi");
  EXPECT_EQ(ways(Choice::automatic, 8, 2, false, unaware), "host");
  EXPECT_EQ(ways(Choice::automatic, 1, 1, true, unaware), "host");
}

TEST(DeviceChoice, OpenMpi4IsBelievedOnlyIfTheUserAsksForMpi) {
  EXPECT_EQ(ways(Choice::automatic, 4, 1, true, open_mpi_4), "nccl host");
  EXPECT_EQ(ways(Choice::automatic, 4, 1, false, open_mpi_4), "host");
  EXPECT_EQ(ways(Choice::mpi, 4, 1, true, open_mpi_4), "mpi");
  EXPECT_EQ(ways(Choice::mpi, 4, 1, true, {.open_mpi_version = 4}), "host");
  EXPECT_THAT(choose_device_path({.mpi = open_mpi_4}).why_not_mpi,
              testing::HasSubstr("SELVAGE_TRANSPORT=mpi"));
  EXPECT_STREQ(choose_device_path({.mpi = {.open_mpi_version = 4}}).why_not_mpi, "");
}

TEST(DeviceChoice, AGpuAwareCrayMpichComesBeforeNcclOnlyAcrossNodes) {
  EXPECT_EQ(ways(Choice::automatic, 8, 2, true, cray), "mpi");
  EXPECT_EQ(ways(Choice::automatic, 4, 1, true, cray), "nccl mpi");
  EXPECT_EQ(ways(Choice::automatic, 8, 2, true, unaware_cray), "nccl host");
  EXPECT_STREQ(choose_device_path({.ranks = 8, .nodes = 2, .mpi = cray}).why_not_nccl, "");
}

TEST(DeviceChoice, WhatTheUserAsksForIsTaken) {
  for (const MpiFacts& mpi : {unaware, mpich, open_mpi_4, open_mpi_5, cray, unaware_cray}) {
    for (const int nodes : {1, 2}) {
      EXPECT_THAT(ways(Choice::nccl, nodes, nodes, true, mpi), testing::StartsWith("nccl"));
      EXPECT_EQ(ways(Choice::mpi, 4, nodes, true, mpi), mpi.reads_device ? "mpi" : "host");
      EXPECT_EQ(ways(Choice::shared, 4, nodes, true, mpi), "host");
    }
  }
}

TEST(DeviceChoice, TheFactsAreThoseOfTheLinkedMpi) {
  std::string version(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  const std::string open_mpi = "Open MPI v";
  const MpiFacts facts = mpi_facts(Gpu::none);
  EXPECT_EQ(facts.open_mpi_version,
            version.starts_with(open_mpi) ? std::stoi(version.substr(open_mpi.size())) : 0);
  EXPECT_EQ(facts.is_cray, version.find("CRAY MPICH") != std::string::npos);
  EXPECT_FALSE(facts.reads_device);
}

#ifdef MPIX_GPU_SUPPORT_ZE
int supported_gpu = -1;

TEST(DeviceChoice, MpichIsAskedAboutTheKindOfGpuThatKokkosHas) {
  const std::pair<Gpu, int> kinds[] = {
      {Gpu::cuda, MPIX_GPU_SUPPORT_CUDA}, {Gpu::hip, MPIX_GPU_SUPPORT_HIP}, {Gpu::sycl, MPIX_GPU_SUPPORT_ZE}};
  for (const auto& [supported, code] : kinds) {
    supported_gpu = code;
    for (const auto& kind : kinds) EXPECT_EQ(mpi_facts(kind.first).reads_device, kind.first == supported);
  }
  supported_gpu = -1;
}
#endif

}  // namespace
}  // namespace selvage::test

#ifdef MPIX_GPU_SUPPORT_ZE
int MPIX_GPU_query_support(int gpu_type, int* is_supported) {  // NOLINT(readability-identifier-naming)
  *is_supported = gpu_type == selvage::test::supported_gpu ? 1 : 0;
  return MPI_SUCCESS;
}
#endif
