// Deliberate faults. Each must fail its run, or else the sanitizer that should find it is not working.
#include <gtest/gtest.h>

#include <selvage/exchange/grid.hpp>

#include "kernels/copy/copy.hpp"
#include "kernels/device/queue.hpp"
#include "support/world.hpp"

namespace selvage::test {
namespace {

TEST(Fault, LeakOnOneRank) {
  if (rank_in() != size_of() - 1) return;
  // Several, since a stale pointer on the stack may keep the last one reachable.
  for (int i = 0; i < 8; ++i) EXPECT_EQ((new Grid(MPI_COMM_SELF, {4}))->size(), 4);
}

TEST(Fault, TwoPartsOfAKernelWriteOneCell) {
  double cell = 1;
  detail::Queue().on_host("race", 0, 2, [&](Index /*part*/) {
    detail::write_identity(detail::cell_type_of<double>(), detail::Action::add,
                           reinterpret_cast<std::byte*>(&cell));
  });
  EXPECT_EQ(cell, 0);
}

}  // namespace
}  // namespace selvage::test
