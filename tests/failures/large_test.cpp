// Sizes past 32 bits. They take 20 GiB on two ranks, so run only with --gtest_also_run_disabled_tests.
#include "failures/ring.hpp"

namespace selvage::test {
namespace {

constexpr Index past_32_bits = (Index{1} << 31) + 4099;

/// 251 is prime, so no offset that is a power of two gives the same cells.
struct Pattern {
  KOKKOS_FUNCTION std::uint8_t operator()(const Point& p) const {
    return static_cast<std::uint8_t>(p[0] % 251);
  }
};

/// The cells among `count` that are not those of the pattern from `first` on, in a ring of `n`.
Index strays(const std::uint8_t* cells, Index count, Index first, Index n) {
  Index wrong = 0;
  first = (first % n + n) % n;
  for (Index i = 0; i < count; ++i)
    wrong += cells[i] != (first + i < n ? first + i : first + i - n) % 251 ? 1 : 0;
  return wrong;
}

Index strays(const Array<std::uint8_t>& x, Index amount) {
  const auto cells = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view<1>(x));
  return strays(cells.data(), x.grid().owned().size(), x.grid().owned().lo[0] + amount, x.grid().size());
}

TEST(Large, DISABLED_ShardsAndMessagesOfMoreThan2GiBRotate) {
  on_ranks(2, [](MPI_Comm comm) {
    const Array<std::uint8_t> x = generate(Grid(comm, {2 * past_32_bits}), Pattern());
    const Traffic before = traffic(comm);
    EXPECT_EQ(strays(rotate(x, 0, past_32_bits), past_32_bits), 0);
    EXPECT_EQ(traffic(comm) - before, (Traffic{1, 1, past_32_bits}));
  });
}

TEST(Large, DISABLED_ShardsOfMoreThan2To31CellsArePlannedAndReduced) {
  on_ranks(2, [](MPI_Comm comm) {
    const Index n = 2 * past_32_bits;
    const Array<std::uint8_t> x = generate(Grid(comm, {n}), Pattern());
    Program program;
    const auto u = program.input(x);
    program.output(x, maximum(rotate(u, 0, 3), minimum(rotate(u, 0, 3), rotate(u, 0, -2))));
    program.compile().run(2);
    EXPECT_EQ(strays(x, 6), 0);
    EXPECT_EQ(sum(x).item(),
              static_cast<std::uint8_t>(n / 251 * (250 * 251 / 2) + n % 251 * (n % 251 - 1) / 2));
  });
}

TEST(Large, DISABLED_AViewOfMoreThan2To31CellsGetsItsGhosts) {
  on_ranks(2, [](MPI_Comm comm) {
    const Index row = Index{1} << 16;
    const Index rows = (Index{1} << 15) + 3;
    const Halo halo(Grid(comm, {2 * rows, row}, {.ranks = {2, 1}}), Stencil::star({{1, 1}, {0, 0}}),
                    Boundary::periodic());
    const Index first = halo.grid().owned().lo[0] * row;
    std::vector<std::uint8_t> cells((rows + 2) * row, 255);
    for (Index i = 0; i < rows * row; ++i) cells[row + i] = static_cast<std::uint8_t>((first + i) % 251);
    exchange(halo.of(cells.data(), halo.extents()));
    EXPECT_EQ(strays(cells.data(), std::ssize(cells), first - row, 2 * rows * row), 0);
  });
}

}  // namespace
}  // namespace selvage::test
