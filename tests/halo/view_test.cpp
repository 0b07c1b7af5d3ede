// Halos on Kokkos views in the default memory space, which may be a device's.
#include <chrono>
#include <cmath>
#include <complex>
#include <selvage/array/operations.hpp>
#include <selvage/kernels/for_each.hpp>
#include <thread>

#include "halo/ghosted.hpp"
#include "support/allocations.hpp"

namespace selvage::test {
namespace {

using Line = Kokkos::View<double*>;

template <class ViewType>
auto on_host(const ViewType& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

/// A 1-D view of a halo's extents, whose owned cells hold their global index.
template <class T>
Kokkos::View<T*> numbered(const Halo& halo, const std::string& label = "u") {
  const Kokkos::View<T*> view(label, halo.extents()[0]);
  const auto host = on_host(view);
  const Box own = halo.grid().owned();
  for (Index i = 0; i < own.size(); ++i) host(halo.owned().lo[0] + i) = static_cast<T>(own.lo[0] + i);
  Kokkos::deep_copy(view, host);
  return view;
}

template <class T>
std::vector<T> cells_of(const Kokkos::View<T*>& view) {
  const auto host = on_host(view);
  return {host.data(), host.data() + host.size()};
}

Halo ring(MPI_Comm comm, Index n) { return {Grid(comm, {n}), Stencil::star(1), Boundary::periodic()}; }

template <class ViewType>
struct Digits {
  ViewType u;
  Index row;
  KOKKOS_FUNCTION void operator()(int i, int j) const { u(i, j) = static_cast<double>(10 * (row + i) + j); }
};

/// Spins for a while, then writes a value.
struct SlowWrite {
  Line u;
  double value;
  KOKKOS_FUNCTION void operator()(int i) const {
    volatile int spin = 0;
    while (spin < 20'000) spin = spin + 1;
    u(i) = value;
  }
};

struct SlowSum {
  Line u;
  Line sum;
  KOKKOS_FUNCTION void operator()(int /*i*/) const {
    volatile int spin = 0;
    while (spin < 200'000) spin = spin + 1;
    sum(0) = u(0) + u(u.extent(0) - 1);
  }
};

template <class ViewType>
void expect_rows_wrap(const Halo& halo, const ViewType& u) {
  const Index first = halo.grid().owned().lo[0];
  for_each(halo.owned(), Digits<ViewType>{u, first - 1});
  halo.exchange(u);
  const Kokkos::View<double**, Kokkos::LayoutRight> dense("dense", u.extent(0), 3);
  Kokkos::deep_copy(dense, u);
  const auto host = on_host(dense);
  for (int j = 0; j < 3; ++j) {
    EXPECT_EQ(host(0, j), 10 * ((first + 3) % 4) + j);
    EXPECT_EQ(host(u.extent(0) - 1, j), 10 * (halo.grid().owned().hi[0] % 4) + j);
  }
  const Array<double> whole(Grid(halo.grid().comm(), {4, 3}));
  copy(halo.of(u), whole);
  EXPECT_EQ(gather(whole), (Values{0, 1, 2, 10, 11, 12, 20, 21, 22, 30, 31, 32}));
}

TEST(HaloView, TakesEveryLayout) {
  on_ranks(std::min(size_of(), 2), [](MPI_Comm comm) {
    const Halo halo(Grid(comm, {4, 3}, {.ranks = {0, 1}}), Stencil::star({{1, 1}, {0, 0}}),
                    Boundary::periodic());
    const Index rows = halo.extents()[0];
    expect_rows_wrap(halo, Kokkos::View<double**, Kokkos::LayoutRight>("right", rows, 3));
    expect_rows_wrap(halo, Kokkos::View<double**, Kokkos::LayoutLeft>("left", rows, 3));
    expect_rows_wrap(halo, Kokkos::View<double* [3]>("static", rows));
    const Kokkos::View<double***> block("block", rows, 5, 4);
    expect_rows_wrap(halo, Kokkos::subview(block, Kokkos::ALL, std::pair(1, 4), 2));
  });
}

TEST(HaloView, MixesTypesInOneMessage) {
  on_ranks(2, [](MPI_Comm comm) {
    using Complex = Kokkos::complex<float>;
    const Halo halo = ring(comm, 6);
    const auto bytes = numbered<std::int8_t>(halo);
    const auto doubles = numbered<double>(halo);
    const auto complexes = numbered<Complex>(halo);
    EXPECT_EQ(total_traffic(comm, [&] { halo.exchange(bytes, doubles, complexes); }), (Traffic{1, 2, 68}));
    if (rank_in(comm) != 0) return;
    EXPECT_EQ(cells_of(bytes), (std::vector<std::int8_t>{5, 0, 1, 2, 3}));
    EXPECT_EQ(cells_of(doubles), (Values{5, 0, 1, 2, 3}));
    EXPECT_TRUE(cells_of(complexes) == (std::vector<Complex>{5.F, 0.F, 1.F, 2.F, 3.F}));
  });
}

TEST(HaloView, MovesAnyTriviallyCopyableCell) {
  struct Particle {
    char tag[3];
  };
  const Halo halo(Grid(MPI_COMM_WORLD, {size_of()}), Stencil::star(1),
                  Boundary::constant(Particle{{'w', 'a', 'l'}}));
  std::vector<Particle> u(3, {{'r', static_cast<char>('0' + rank_in()), 'x'}});
  exchange(halo.of(u.data(), {3}));
  EXPECT_EQ(std::string(u[0].tag, 3),
            rank_in() == 0 ? "wal" : std::string({'r', static_cast<char>('0' + rank_in() - 1), 'x'}));
}

TEST(HaloView, NegatesAndAddsEveryKindOfNumber) {
  const Halo halo(Grid(MPI_COMM_SELF, {2}), Stencil::star({{1, 0}}), Boundary::symmetric().negated());
  const auto expect = [&]<class T>(T value, T negated) {
    std::vector<T> u = {T{}, value, value};
    exchange(halo.of(u.data(), {3}));
    EXPECT_EQ(u[0], negated);
    accumulate(halo.of(u.data(), {3}));
    EXPECT_EQ(u[1], static_cast<T>(value + value));
  };
  expect(std::int8_t{100}, std::int8_t{-100});
  expect(std::uint16_t{1}, std::uint16_t{65535});
  expect(std::int64_t{1} << 40, -(std::int64_t{1} << 40));
  expect(1.5F, -1.5F);
  expect(std::complex<double>(1, -2), std::complex<double>(-1, 2));
}

TEST(HaloView, MinAndMaxPropagateNanAndOrderZeros) {
  const Halo halo = ring(MPI_COMM_WORLD, size_of());
  const auto combined = [&](Combine combine, Values u) {
    halo.accumulate(combine, halo.of(u.data(), {3}));
    return u[1];
  };
  EXPECT_TRUE(std::isnan(combined(Combine::min, {NAN, 1, 2})));
  EXPECT_TRUE(std::isnan(combined(Combine::max, {1, NAN, 2})));
  EXPECT_TRUE(std::signbit(combined(Combine::min, {0.0, 0.0, -0.0})));
  EXPECT_FALSE(std::signbit(combined(Combine::max, {0.0, -0.0, -0.0})));
  EXPECT_TRUE(std::signbit(combined(Combine::sum, {-0.0, -0.0, -0.0})));
}

TEST(HaloView, AStaggeredFaceBelongsToTheHigherRank) {
  on_ranks(2, [](MPI_Comm comm) {
    const Halo halo = ring(comm, 4);
    const double mine = 10.0 * (rank_in(comm) + 1);
    const Values start = {0, mine, mine + 1, mine + 2, 0};
    Values wrapped = start;
    Values walled = start;
    exchange(halo.of(wrapped.data(), {5}).staggered(0),
             halo.of(walled.data(), {5}).staggered(0).boundary(Boundary::reflect().negated()));
    EXPECT_EQ(wrapped, rank_in(comm) == 0 ? (Values{21, 10, 11, 20, 21}) : (Values{11, 20, 21, 10, 11}));
    EXPECT_EQ(walled, rank_in(comm) == 0 ? (Values{-11, 10, 11, 20, 21}) : (Values{11, 20, 21, 22, -21}));
  });
}

TEST(HaloView, ServesSwappedBuffersAndARunTimeList) {
  const Halo halo = ring(MPI_COMM_WORLD, 10);
  std::vector<Line> views = {numbered<double>(halo), numbered<double>(halo), numbered<double>(halo)};
  halo.exchange(views[0]);
  std::swap(views[0], views[1]);
  halo.exchange(views[0]);
  EXPECT_EQ(cells_of(views[0]), cells_of(views[1]));
  EXPECT_LE(total_traffic(MPI_COMM_WORLD, [&] { halo.exchange(views); }).exchanges, 1);
  EXPECT_EQ(cells_of(views[2]).back(), halo.grid().owned().hi[0] % 10);
  halo.exchange(std::vector<Line>());
}

TEST(HaloView, AllocatesNothingAfterTheFirstCall) {
  const Halo halo(Grid(MPI_COMM_WORLD, {40, 40}), Stencil::box(2), Boundary::periodic());
  const Shape n = halo.extents();
  const Kokkos::View<double**> u("a label too long to fit in a short string", n[0], n[1]);
  const Kokkos::View<float***> faces("another label too long for a short string", n[0] + 1, n[1], 700);
  const std::vector list = {u, u};
  const ExecutionSpace space;
  const auto step = [&](double time) {
    halo.exchange(u);
    halo.start(space, list).finish();
    exchange(halo.of(faces).staggered(0).boundary(Boundary::constant(time)), halo.of(u));
    halo.accumulate(u);
  };
  step(0);
  const std::int64_t before = allocations();
  for (int time = 1; time < 6; ++time) step(time);
  EXPECT_EQ(allocations(), before);
}

TEST(HaloView, AConstantMayChangeFromCallToCall) {
  const Halo halo = ring(MPI_COMM_SELF, 2);
  const Line u = numbered<double>(halo);
  for (const double wall : {3.0, 4.0}) {
    exchange(halo.of(u).boundary(Boundary::sides(Boundary::constant(wall), Boundary::constant(-wall))));
    EXPECT_EQ(cells_of(u), (Values{wall, 0, 1, -wall}));
  }
}

/// The usual path, and the one for a device over an MPI that cannot read its memory.
template <class Body>
void direct_and_staged(const Body& body) {
  for (const bool staged : {false, true})
    with_settings([&](detail::Settings& settings) { settings.stage_all = staged; }, body);
}

TEST(HaloOrder, NeedsNoFenceAfterAKernel) {
  direct_and_staged([](MPI_Comm comm) {
    const Halo halo = ring(comm, 2 * size_of());
    const Line u = numbered<double>(halo);
    const ExecutionSpace space;
    halo.exchange(space, u);
    const double first = 2.0 * rank_in();
    const double n = 2.0 * size_of();
    EXPECT_EQ(cells_of(u), (Values{std::fmod(first + n - 1, n), first, first + 1, std::fmod(first + 2, n)}));
    for (int step = 1; step <= 100; ++step) {
      for_each(space, halo.owned(), SlowWrite{u, static_cast<double>(step)});
      halo.exchange(space, u);
      EXPECT_EQ(cells_of(u), Values(4, step));
    }
  });
}

TEST(HaloOrder, ANeighborThatIsAheadCannotChangeGhostsBeingRead) {
  direct_and_staged([](MPI_Comm comm) {
    const Halo halo = ring(comm, 2 * size_of());
    const Line u("u", 4);
    const Line sum("sum", 1);
    for (int step = 1; step <= 6; ++step) {
      for_each(halo.owned(), SlowWrite{u, static_cast<double>(step)});
      Pending pending = halo.start(u);
      if (rank_in() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
      pending.finish();
      if (rank_in() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
      for_each(Box{{0}, {1}}, SlowSum{u, sum});
      EXPECT_EQ(cells_of(sum), Values{2.0 * step});
    }
  });
}

TEST(HaloOrder, APendingExchangeOutlivesItsHaloAndItsCommunicator) {
  Pending pending;
  Values u = {0, static_cast<double>(rank_in()), 0};
  on_ranks(size_of(), [&](MPI_Comm comm) { pending = start(ring(comm, size_of()).of(u.data(), {3})); });
  EXPECT_TRUE(pending.test());
  pending.finish();
  EXPECT_EQ(u[2], (rank_in() + 1) % size_of());
}

TEST(HaloOrder, TheCallersOwnMessagesAreLeftAlone) {
  const Halo halo = ring(MPI_COMM_WORLD, size_of());
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  halo.exchange(numbered<double>(halo));
  const int answer = 42;
  MPI_Send(&answer, 1, MPI_INT, (rank_in() + 1) % size_of(), 1, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, 42);
}

}  // namespace
}  // namespace selvage::test
