// Selvage beside the caller's own use of MPI.
#include "failures/ring.hpp"

namespace selvage::test {
namespace {

/// Longer than any MPI sends without a matching receive.
constexpr Index long_message = 40'000;

TEST(Coexistence, TheCallersWildcardReceivesGetOnlyItsOwnMessages) {
  on_every_path(4, [](MPI_Comm comm, Random& /*random*/) {
    int mine = -1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&mine, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
    EXPECT_EQ(gather(rotate(counting(comm, 11), 0, 3)), rotated_count(11, 3));
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    EXPECT_EQ(done, 0);
    MPI_Barrier(comm);
    const int sent = 42;
    MPI_Send(&sent, 1, MPI_INT, (rank_in(comm) + 1) % size_of(comm), 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQ(mine, 42);
  });
}

TEST(Coexistence, TheCallersMessagesMoveWhileARankWaitsInAnExchange) {
  const Ring ring(Grid(MPI_COMM_WORLD, {size_of()}), {1, 1});
  ring.halo.exchange(ring.cells);
  const int last = size_of() - 1;
  const Values sent(long_message, 7.0);
  Values received(long_message, rank_in() == 0 ? 0.0 : 7.0);
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank_in() == 0) MPI_Irecv(received.data(), long_message, MPI_DOUBLE, last, 1, MPI_COMM_WORLD, &request);
  if (rank_in() == last) MPI_Ssend(sent.data(), long_message, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD);
  ring.fill(1);
  ring.halo.exchange(ring.cells);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(ring.wrong(1), 0);
  EXPECT_EQ(received, sent);
}

TEST(Coexistence, ARankMayBlockInMpiBetweenStartAndFinish) {
  for (const std::size_t room : {std::size_t{0}, std::size_t{1} << 30}) {
    with_settings([&](detail::Settings& settings) { settings.shared_bytes = room; },
                  [](MPI_Comm comm) {
                    const Grid grid(comm, {long_message * size_of(comm)});
                    std::vector<Ring> rings;
                    for (Index i = 0; i < 4; ++i) {
                      const Ring& ring = rings.emplace_back(grid, Width{long_message, 1});
                      ring.halo.exchange(ring.cells);
                      ring.fill(i);
                    }
                    MPI_Barrier(comm);
                    // Rank 0 starts all four before the others start any, and then blocks until they have
                    // finished them.
                    std::vector<Pending> pending;
                    if (rank_in(comm) == 0) {
                      for (const Ring& ring : rings) pending.push_back(ring.halo.start(ring.cells));
                    }
                    MPI_Barrier(comm);
                    if (rank_in(comm) != 0) {
                      for (const Ring& ring : rings) ring.halo.exchange(ring.cells);
                    }
                    MPI_Barrier(comm);
                    pending.clear();
                    for (Index i = 0; i < 4; ++i) EXPECT_EQ(rings[i].wrong(i), 0);
                  });
  }
}

TEST(Coexistence, OverlappingCommunicatorsExchangeSideBySide) {
  // Each half has its own length and number of calls, while an exchange of the world is pending.
  const int half = rank_in() % 2;
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, half, -rank_in(), &part);
  const Ring whole(Grid(MPI_COMM_WORLD, {3 * size_of()}), {4, 4});
  for (Index round = 0; round < 3; ++round) {
    whole.fill(round);
    Pending outer = whole.halo.start(whole.cells);
    const Ring own(Grid(part, {7 + half}), {2, 1 + half});
    for (Index i = 0; i <= half; ++i) {
      own.fill(round + i);
      own.halo.exchange(own.cells);
      EXPECT_EQ(own.wrong(round + i), 0);
    }
    if (round == 2) MPI_Comm_free(&part);
    outer.finish();
    EXPECT_EQ(whole.wrong(round), 0);
  }
}

TEST(Coexistence, RanksMayFreeACommunicatorAtDifferentTimes) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  EXPECT_EQ(gather(rotate(counting(comm, 9), 0, 1)), rotated_count(9, 1));
  if (rank_in() == 0) MPI_Comm_free(&comm);
  EXPECT_EQ(gather(rotate(counting(MPI_COMM_WORLD, 9), 0, 2)), rotated_count(9, 2));
  if (rank_in() != 0) MPI_Comm_free(&comm);
}

TEST(Coexistence, MoreCommunicatorsComeAndGoThanMpiHasRoomFor) {
  // MPICH has room for 2048, and each of these takes three.
  on_ranks(std::min(size_of(), 2), [](MPI_Comm pair) {
    for (Index i = 0; i < (size_of() == 2 ? 2100 : 20); ++i) {
      MPI_Comm comm = MPI_COMM_NULL;
      MPI_Comm_dup(pair, &comm);
      EXPECT_EQ(Grid(comm, {i}).size(), i);
      MPI_Comm_free(&comm);
    }
  });
}

}  // namespace
}  // namespace selvage::test
