// Many exchanges pending at once. What they cost is counted in calls of the transports.
#include <sched.h>

#include <numeric>

#include "base/thresholds.hpp"
#include "comm/transport/mpi_transport.hpp"
#include "comm/transport/shared_transport.hpp"
#include "exchange/device/device_field.hpp"

namespace selvage::test {
namespace {

using detail::HostMessage;

/// Passes every call on to another transport.
class CountedTransport final : public detail::Transport {
 public:
  explicit CountedTransport(Transport& inner) : inner_(inner) {}

  bool reserve(HostMessage& message) override { return inner_.reserve(message); }
  void send(HostMessage& message) override { inner_.send(message); }
  bool sent(HostMessage& message) override { return inner_.sent(message); }
  void close_send(HostMessage& message) override { inner_.close_send(message); }
  void close_receive(HostMessage& message) override { inner_.close_receive(message); }

  void expect(HostMessage& message) override {
    expected.push_back(message.number);
    inner_.expect(message);
  }

  bool arrived(HostMessage& message) override {
    ++polls;
    return inner_.arrived(message);
  }

  Index polls = 0;
  std::vector<std::uint64_t> expected;

 private:
  Transport& inner_;
};

Halo small_ring(MPI_Comm comm) {
  return {Grid(comm, {2 * size_of(comm)}), Stencil::star(1), Boundary::periodic()};
}

/// Views for that halo, and their pending exchanges. Each view's cells differ from those of all others.
struct Backlog {
  Backlog(Halo ring, Index count) : halo(std::move(ring)), cells("cells", 4 * count) {
    for (Index i = 0; i < count; ++i) {
      SlowFill{cells, 4 * i + 1, 4 * i + 3, static_cast<double>(100 * i + halo.grid().owned().lo[0]), 1, 0}
          .launch();
    }
  }

  void start() {
    for (Index i = 0; i < static_cast<Index>(cells.size()); i += 4)
      pending.push_back(halo.start(Line(cells.data() + i, 4)));
  }

  [[nodiscard]] Index wrong_cells() const {
    const Values one = wrapped_line(halo);
    const Values all = values_of(cells);
    Index wrong = 0;
    for (Index i = 0; i < std::ssize(all); ++i) {
      const Index view = i / 4;
      wrong += all[i] != one[i % 4] + static_cast<double>(100 * view) ? 1 : 0;
    }
    return wrong;
  }

  Halo halo;
  Line cells;
  std::vector<Pending> pending;
};

/// First to last, last to first, or shuffled.
Ints finishing_order(Index count, int kind) {
  Ints order(count);
  std::iota(order.begin(), order.end(), 0);
  if (kind % 3 == 1) std::ranges::reverse(order);
  return kind % 3 == 2 ? Random(kind).permutation(count) : order;
}

TEST(ManyPending, EachRankFinishesThemInItsOwnOrder) {
  int kind = rank_in();
  for (const auto& [name, change] : paths()) {
    SCOPED_TRACE(name);
    with_settings(change, [&](MPI_Comm comm) {
      Backlog backlog(small_ring(comm), 150);
      backlog.start();
      for (const Index i : finishing_order(150, ++kind)) backlog.pending[i].finish();
      EXPECT_EQ(backlog.wrong_cells(), 0);
    });
  }
}

TEST(ManyPending, APollLooksAtOnlyAFewOfThem) {
  if (size_of() == 1) GTEST_SKIP() << "one rank sends nothing";
  static constexpr Index count = 500;
  const auto by_the_host = [](detail::Settings& settings) {
    settings.transport = detail::Settings::Choice::shared;
  };
  with_settings(by_the_host, [](MPI_Comm comm) {
    const int next = (rank_in(comm) + 1) % size_of(comm);
    detail::Link& link = detail::Context::find(comm)->link(next);
    CountedTransport counted(*link.transport);
    link.transport = &counted;
    Backlog backlog(small_ring(comm), count);
    backlog.halo.exchange(Line("first", 4));
    MPI_Barrier(comm);
    // Rank 0 polls while none can end, and the others after all have been sent.
    const auto most_per_poll = [&] {
      Index most = 0;
      for (const Index i : finishing_order(count, rank_in(comm))) {
        counted.polls = 0;
        static_cast<void>(backlog.pending[i].test());
        most = std::max(most, counted.polls);
      }
      return most;
    };
    if (rank_in(comm) != 0) MPI_Barrier(comm);
    counted.polls = 0;
    backlog.start();
    EXPECT_LE(counted.polls, count);
    EXPECT_THAT(most_per_poll(),
                testing::AllOf(testing::Ge(1), testing::Le(1 + detail::thresholds.flights_per_poll)));
    if (rank_in(comm) == 0) MPI_Barrier(comm);
    backlog.pending.clear();
    EXPECT_EQ(backlog.wrong_cells(), 0);
  });
}

TEST(ManyPending, AllGetTheirTurnWhileARankPollsAnother) {
  on_ranks(2, [](MPI_Comm comm) {
    Backlog backlog(small_ring(comm), 100);
    const Line u = numbered_line(backlog.halo);
    backlog.start();
    // Rank 1 joins the last exchange only once that has made rank 0 end all the others.
    if (rank_in(comm) == 0) {
      Pending last = backlog.halo.start(u);
      while (backlog.wrong_cells() > 0) EXPECT_FALSE(last.test());
      MPI_Barrier(comm);
    } else {
      backlog.pending.clear();
      MPI_Barrier(comm);
      backlog.halo.exchange(u);
    }
    EXPECT_EQ(values_of(u), wrapped_line(backlog.halo));
  });
}

TEST(ManyPending, DivertedMessagesAreReceivedInOrderWhicheverIsAskedFor) {
  on_ranks(2, [](MPI_Comm comm) {
    detail::MpiTransport mpi(comm, 1000);
    CountedTransport fallback(mpi);
    std::string why_not;
    const auto shared = detail::SharedTransport::open(comm, comm, 0, fallback, why_not);
    ASSERT_NE(shared, nullptr) << why_not;
    std::vector<HostMessage> messages(100);
    std::vector<std::uint64_t> numbers;
    for (HostMessage& message : messages) {
      message.peer = 1 - rank_in(comm);
      message.bytes = 8;
      message.number = message.stamp = numbers.emplace_back(numbers.size() + 1);
      if (rank_in(comm) == 1) {
        shared->expect(message);
      } else if (shared->reserve(message)) {
        shared->send(message);
      }
    }
    for (const Index i : finishing_order(std::ssize(messages), 1)) {
      while (!(rank_in(comm) == 1 ? shared->arrived(messages[i]) : shared->sent(messages[i]))) sched_yield();
      EXPECT_EQ(messages[i].stamp, numbers[i]);
    }
    while (!shared->is_flushed()) sched_yield();
    if (rank_in(comm) == 0) numbers.clear();
    EXPECT_EQ(fallback.expected, numbers);
  });
}

}  // namespace
}  // namespace selvage::test
