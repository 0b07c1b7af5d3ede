#include <gtest/gtest.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "support/errors.hpp"
#include "support/grids.hpp"

namespace selvage::test {
namespace {

using namespace detail;

template <class Done>
void until(const Done& done) {
  while (!done()) sched_yield();
}

std::byte byte_of(int sender, std::size_t message, std::size_t at) {
  return static_cast<std::byte>(31 * static_cast<std::size_t>(sender) + 7 * message + at % 251);
}

/// Sends messages of those sizes round the ring, all in flight at once, and reads them last to first.
void expect_ring_delivers(MPI_Comm comm, const std::vector<std::size_t>& sizes) {
  Context& context = *Context::find(comm);
  const int next = (context.rank() + 1) % context.size();
  const int previous = (context.rank() + context.size() - 1) % context.size();
  Link& out = context.link(next);
  Link& in = context.link(previous);
  std::vector<HostMessage> sends(sizes.size());
  std::vector<HostMessage> receives(sizes.size());
  for (std::size_t m = 0; m < sizes.size(); ++m) {
    sends[m].peer = next;
    receives[m].peer = previous;
    sends[m].bytes = receives[m].bytes = sizes[m];
    sends[m].number = ++out.sent;
    receives[m].number = ++in.received;
    sends[m].reply_bytes = next == previous && m % 3 != 2 ? sizes[m] : 0;
    sends[m].stamp = 100 + m;
    in.transport->expect(receives[m]);
    until([&] { return out.transport->reserve(sends[m]); });
    for (std::size_t at = 0; at < sizes[m]; ++at) sends[m].data[at] = byte_of(context.rank(), m, at);
    out.transport->send(sends[m]);
  }
  for (std::size_t m = sizes.size(); m-- > 0;) {
    until([&] { return in.transport->arrived(receives[m]); });
    EXPECT_EQ(receives[m].stamp, 100 + m);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(receives[m].data) % cache_line, 0U);
    std::size_t wrong = 0;
    for (std::size_t at = 0; at < sizes[m]; ++at)
      wrong += receives[m].data[at] != byte_of(previous, m, at) ? 1 : 0;
    EXPECT_EQ(wrong, 0U) << "message " << m << " of " << sizes[m] << " bytes";
    in.transport->close_receive(receives[m]);
  }
  for (HostMessage& message : sends) {
    until([&] { return out.transport->sent(message); });
    out.transport->close_send(message);
  }
}

/// Sets SELVAGE_TRANSPORT while `body(comm)` runs on a new communicator.
template <class Body>
void with_transport(const char* name, const Body& body) {
  const char* old = std::getenv("SELVAGE_TRANSPORT");
  const std::string saved = old != nullptr ? old : "auto";
  setenv("SELVAGE_TRANSPORT", name, 1);
  on_ranks(size_of(), body);
  setenv("SELVAGE_TRANSPORT", saved.c_str(), 1);
}

TEST(Transport, DeliversManyMessagesInFlightInAnyOrder) {
  if (size_of() == 1) GTEST_SKIP() << "one rank needs no transport";
  on_every_path(16, [](MPI_Comm comm, Random& random) {
    std::vector<std::size_t> sizes(random.between(1, 12));
    for (std::size_t& size : sizes) size = random.between(1, random.one_in(4) ? 20'000 : 100);
    expect_ring_delivers(comm, sizes);
  });
}

TEST(Transport, DeliversLargeMessagesAgainAndAgain) {
  if (size_of() == 1) GTEST_SKIP() << "one rank needs no transport";
  with_settings([](Settings&) {},
                [](MPI_Comm comm) {
                  for (const std::size_t size : {17'000'000, 10, 17'000'001})
                    expect_ring_delivers(comm, {size});
                });
}

TEST(Transport, IsChosenPerPeer) {
  if (size_of() == 1) GTEST_SKIP() << "one rank needs no transport";
  with_settings([](Settings& settings) { settings.ranks_per_node = 2; },
                [](MPI_Comm comm) {
                  const Context& context = *Context::find(comm);
                  const bool may_share = context.settings().transport != Settings::Choice::mpi;
                  for (int peer = 0; peer < context.size(); ++peer) {
                    if (peer == context.rank()) continue;
                    EXPECT_EQ(context.shares_memory_with(peer), may_share && peer / 2 == context.rank() / 2);
                  }
                  EXPECT_EQ(context.nodes(), (context.size() + 1) / 2);
                });
}

TEST(Transport, LeavesNoNameInSharedMemory) {
  if (size_of() == 1) GTEST_SKIP() << "one rank needs no transport";
  with_settings([](Settings&) {},
                [](MPI_Comm comm) {
                  expect_ring_delivers(comm, {100});
                  const std::string mine = "selvage-" + std::to_string(getpid());
                  for (const auto& entry : std::filesystem::directory_iterator("/dev/shm")) {
                    EXPECT_FALSE(entry.path().filename().string().starts_with(mine)) << entry.path();
                  }
                });
}

TEST(Transport, WithoutSharedMemoryAutoUsesMpiAndSharedIsAnError) {
  if (size_of() == 1) GTEST_SKIP() << "one rank needs no transport";
  const auto without_room = [](const auto& body) {
    rlimit old{};
    getrlimit(RLIMIT_FSIZE, &old);
    const rlimit none{0, old.rlim_max};
    setrlimit(RLIMIT_FSIZE, &none);
    std::string error = error_of(body);
    setrlimit(RLIMIT_FSIZE, &old);
    return error;
  };
  with_transport("auto", [&](MPI_Comm comm) {
    EXPECT_EQ(without_room([&] { static_cast<void>(Context::of("test", comm)); }), "no error");
    EXPECT_FALSE(Context::find(comm)->shares_memory_with(rank_in() == 0 ? 1 : 0));
    expect_ring_delivers(comm, {100});
  });
  with_transport("shared", [&](MPI_Comm comm) {
    EXPECT_THAT(without_room([&] { static_cast<void>(Context::of("test", comm)); }),
                testing::HasSubstr("shared memory cannot be had"));
  });
}

TEST(Transport, ATimeOutThatIsNoNumberOnOneRankIsAnErrorOnAll) {
  for (const char* bad : {"soon", "-1", "3 s", "nan", "1e30"}) {
    setenv("SELVAGE_TIMEOUT", rank_in() == 0 ? bad : "2.5", 1);
    EXPECT_ERROR("SELVAGE_TIMEOUT", detail::Settings::from_environment(MPI_COMM_WORLD));
  }
  setenv("SELVAGE_TIMEOUT", "2.5", 1);
  EXPECT_EQ(detail::Settings::from_environment(MPI_COMM_WORLD).timeout, 2.5);
  unsetenv("SELVAGE_TIMEOUT");
}

TEST(Transport, ABadChoiceIsAnErrorOnEveryRank) {
  with_transport("pigeon",
                 [](MPI_Comm comm) { EXPECT_ERROR("is \"pigeon\"; set it to auto", Grid(comm, {4})); });
  with_transport("nccl", [](MPI_Comm comm) { EXPECT_ERROR("nccl", Grid(comm, {4})); });
  if (size_of() == 1) GTEST_SKIP() << "the rest needs 2 ranks";
  with_transport(rank_in() == 0 ? "mpi" : "shared", [](MPI_Comm comm) {
    EXPECT_ERROR("shared on some ranks and mpi on others", Grid(comm, {4}));
  });
}

}  // namespace
}  // namespace selvage::test
