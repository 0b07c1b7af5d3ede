#include "exchange/reducer.hpp"

#include <gtest/gtest.h>

#include <cfloat>
#include <complex>
#include <cstring>

#include "exact_oracle.hpp"
#include "halo/grid_state.hpp"
#include "kernels/device/memory.hpp"
#include "support/allocations.hpp"
#include "support/errors.hpp"
#include "support/grids.hpp"

namespace selvage::test {
namespace {

using detail::cell_type_of;
using detail::Decomposition;
using detail::Operator;
using detail::Reduction;

/// Calls `visit(index)` for the cells of a shard, row-major.
template <class Visit>
void for_each_owned(const Decomposition& layout, int rank, const Visit& visit) {
  const Box shard = layout.shard(rank);
  for (Ints index : indices_of(shard.shape())) {
    for (int a = 0; a < shard.axes(); ++a) index[a] += shard.lo[a];
    visit(index);
  }
}

/// Runs twice, and checks that the second run sends what is predicted and, on the host, allocates nothing.
void run_reducer(MPI_Comm comm, const Reduction& reduction, const Decomposition& source,
                 std::span<const std::byte> from, std::span<std::byte> to) {
  const auto context = detail::Context::of("test", comm);
  const detail::Queue queue;
  detail::DeviceBuffer buffers[2];
  buffers[0].reserve(from.size() + 1);
  buffers[1].reserve(to.size() + 1);
  queue.upload(buffers[0].data(), from.data(), from.size());
  queue.upload(buffers[1].data(), to.data(), to.size());
  detail::Reducer reducer({"reduce", context, 1}, reduction, source);
  reducer.run(queue, buffers[0].data(), buffers[1].data());
  const Traffic before = traffic(comm);
  reducer.run(queue, buffers[0].data(), buffers[1].data());
  queue.download(to.data(), buffers[1].data(), to.size());
  queue.fence();

  Traffic predicted;
  for (const detail::ReductionRound& round : rounds_of(reduction, source, context->rank())) {
    predicted.exchanges = 1;
    if (round.to >= 0) ++predicted.messages;
  }
  predicted.bytes =
      predicted.messages * partial_count(reduction, source, context->rank()) * reduction.partial_bytes();
  EXPECT_EQ(traffic(comm) - before, predicted);
}

/// `total(cells)` gives the result for the cells along the axis.
template <class T, class Total>
void expect_reduced(MPI_Comm comm, const Reduction& reduction, const Decomposition& source,
                    const std::vector<T>& cells, const Total& total) {
  const int axis = reduction.axis;
  const Ints shape = source.shape();
  const int rank = rank_in(comm);
  std::vector<T> shard;
  for_each_owned(source, rank, [&](const Ints& index) { shard.push_back(cells[flat(shape, index)]); });

  std::map<Ints, T> totals;
  std::vector<T> expected;
  const Decomposition home = reduction.spread ? source
                             : axis < 0       ? Decomposition(source.ranks(), {})
                                              : source.without(axis);
  for_each_owned(home, rank, [&](Ints index) {
    if (axis >= 0 && !reduction.spread) index.insert(index.begin() + axis, 0);
    if (axis >= 0) index[axis] = 0;
    const auto [known, is_new] = totals.try_emplace(axis < 0 ? Ints{} : index);
    if (is_new) {
      std::vector<T> line = axis < 0 ? cells : std::vector<T>{};
      for (; axis >= 0 && index[axis] < shape[axis]; ++index[axis]) line.push_back(cells[flat(shape, index)]);
      known->second = total(line);
    }
    expected.push_back(known->second);
  });

  std::vector<T> results(expected.size(), T(77));
  run_reducer(comm, reduction, source, std::as_bytes(std::span(shard)),
              std::as_writable_bytes(std::span(results)));
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(results)), std::as_bytes(std::span(expected))))
      << to_string(reduction.type) << ", operator " << static_cast<int>(reduction.code) << " on axis " << axis
      << " of " << source.shape() << ": " << testing::PrintToString(results) << " for "
      << testing::PrintToString(expected);
}

template <class T>
T canonical(T x) {
  return std::isnan(x) ? std::numeric_limits<T>::quiet_NaN() : x;
}

template <class T>
T rounded_once(const std::vector<T>& cells) {
  return canonical(exact_sum_of(cells));
}

/// A random reduction of an array on a random grid.
class Trial {
 public:
  Trial(MPI_Comm comm, Random& random)
      : Trial(comm, random, random.shape(static_cast<int>(random.between(0, 4)))) {}

  Trial(MPI_Comm comm, Random& random, const Ints& shape, std::optional<int> axis = {})
      : comm_(comm), source_(random_grid(random, comm, shape).state().decomposition) {
    // This leaves some ranks without a block.
    if (!axis && source_.axes() > 1 && random.one_in(5)) source_ = source_.without(0);
    axis_ = axis ? *axis : static_cast<int>(random.between(-1, source_.axes() - 1));
    spread_ = !axis && random.one_in(3);
  }

  template <class Make, class Total>
  void expect(Reduction reduction, const Make& make, const Total& total) const {
    std::vector<decltype(make())> cells(cell_count(source_.shape()));
    std::ranges::generate(cells, make);
    if (reduction.type.size == 0) reduction.type = cell_type_of<decltype(make())>();
    reduction.axis = axis_;
    reduction.spread = spread_;
    expect_reduced(comm_, reduction, source_, cells, total);
  }

 private:
  MPI_Comm comm_;
  Decomposition source_;
  int axis_ = -1;
  bool spread_ = false;
};

template <class T, class Combine>
auto folding(T first, Combine combine) {
  return [=](const std::vector<T>& cells) {
    return std::accumulate(cells.begin(), cells.end(), first, combine);
  };
}

template <class T>
void expect_integer_results(const Trial& trial, Random& random) {
  using Limits = std::numeric_limits<T>;
  const auto odd = [&] {
    return static_cast<T>(static_cast<std::uint64_t>(random.between(0, Index{1} << 62)) * 6 + 1);
  };
  trial.expect({Operator::add}, odd, folding<T>(0, std::plus<std::uint64_t>()));
  trial.expect({Operator::multiply}, odd, folding<T>(1, std::multiplies<std::uint64_t>()));
  trial.expect({Operator::minimum}, odd, folding(Limits::max(), [](T a, T b) { return std::min(a, b); }));
  trial.expect({Operator::maximum}, odd, folding(Limits::min(), [](T a, T b) { return std::max(a, b); }));
}

/// A maker of numbers with all their digits, whose exponents span a range chosen now.
template <class T>
auto scattered(Random& random) {
  using Limits = std::numeric_limits<T>;
  const Index least = Limits::min_exponent - Limits::digits;
  const Index span = std::array<Index, 4>{2, 30, 90, Limits::max_exponent - least}[random.between(0, 3)];
  const Index top =
      std::array<Index, 3>{Limits::max_exponent, least + span + 20, span / 2}[random.between(0, 2)];
  return [&random, span, top] {
    const double fraction =
        std::ldexp(static_cast<double>(random.between(-(Index{1} << 52), Index{1} << 52)), -52);
    return static_cast<T>(std::ldexp(fraction, static_cast<int>(top - random.between(0, span))));
  };
}

template <class T>
void expect_floating_results(const Trial& trial, Random& random) {
  constexpr T infinity = std::numeric_limits<T>::infinity();
  trial.expect({Operator::add}, scattered<T>(random), rounded_once<T>);

  const Index kinds = random.between(0, 6);
  const auto edge = [&] {
    return std::array<T, 7>{
        -T{0}, 0, 1, -1, infinity, -infinity, -T{NAN}}[random.one_in(4) ? random.between(0, kinds) : 0];
  };
  const auto extreme = [](bool smaller) {
    return [smaller](T a, T b) {
      if (std::isunordered(a, b)) return canonical(a + b);
      return (a < b || (a == b && std::signbit(a))) == smaller ? a : b;
    };
  };
  trial.expect({Operator::add}, edge, rounded_once<T>);
  trial.expect({.code = Operator::add, .exact = false}, edge, rounded_once<T>);
  trial.expect({Operator::minimum}, edge, folding(infinity, extreme(true)));
  trial.expect({Operator::maximum}, [&] { return -edge(); }, folding(-infinity, extreme(false)));
  const auto factor = [&] { return std::array<T, 4>{2, 0.5, -1, 1}[random.between(0, 3)]; };
  trial.expect({Operator::multiply}, factor, folding<T>(1, std::multiplies<T>()));
}

template <class T>
void expect_complex_sums(const Trial& trial, Random& random) {
  using Cell = std::complex<T>;
  const auto part = scattered<T>(random);
  trial.expect(
      {Operator::add}, [&] { return Cell{part(), part()}; },
      [](const std::vector<Cell>& cells) {
        std::vector<T> parts[2];
        for (const Cell cell : cells) {
          parts[0].push_back(cell.real());
          parts[1].push_back(cell.imag());
        }
        return Cell{rounded_once(parts[0]), rounded_once(parts[1])};
      });
}

void expect_results_of_all_integers(const Trial& trial, Random& random) {
  expect_integer_results<std::int8_t>(trial, random);
  expect_integer_results<std::int16_t>(trial, random);
  expect_integer_results<std::int32_t>(trial, random);
  expect_integer_results<std::int64_t>(trial, random);
  expect_integer_results<std::uint8_t>(trial, random);
  expect_integer_results<std::uint16_t>(trial, random);
  expect_integer_results<std::uint32_t>(trial, random);
  expect_integer_results<std::uint64_t>(trial, random);
}

TEST(Reducer, IntegersWrap) {
  on_every_path(
      16, [](MPI_Comm comm, Random& random) { expect_results_of_all_integers(Trial(comm, random), random); });
  // Several of a device's lanes share each of these results.
  with_settings([](detail::Settings& settings) { settings.stage_all = true; },
                [](MPI_Comm comm) {
                  Random random(1);
                  expect_results_of_all_integers(Trial(comm, random, {700, 2}, 0), random);
                });
}

TEST(Reducer, TheExtremesOfBoolsAreAllAndAny) {
  on_every_path(40, [](MPI_Comm comm, Random& random) {
    const Trial trial(comm, random);
    const auto rarely = [&]() -> std::uint8_t { return random.one_in(8) ? 1 : 0; };
    const auto mostly = [&]() -> std::uint8_t { return 1 - rarely(); };
    trial.expect({Operator::minimum, cell_type_of<bool>()}, mostly,
                 folding<std::uint8_t>(1, std::bit_and<>()));
    trial.expect({Operator::maximum, cell_type_of<bool>()}, rarely,
                 folding<std::uint8_t>(0, std::bit_or<>()));
  });
}

TEST(Reducer, FloatingResultsDoNotDependOnTheGrid) {
  on_every_path(60, [](MPI_Comm comm, Random& random) {
    const Trial trial(comm, random);
    expect_floating_results<float>(trial, random);
    expect_floating_results<double>(trial, random);
    expect_complex_sums<float>(trial, random);
    expect_complex_sums<double>(trial, random);
  });
}

TEST(Reducer, TakesLongAndWideShards) {
  const std::pair<Ints, int> cases[] = {{{150'001}, -1},  {{30'001, 3}, 0}, {{4200, 17}, 0},
                                        {{70, 601}, 0},   {{2, 70'001}, 1}, {{700, 5}, 1},
                                        {{5, 300, 7}, 1}, {{130, 301}, 1}};
  for (const bool staged : {false, true}) {
    with_settings(
        [&](detail::Settings& settings) { settings.stage_all = staged; },
        [&](MPI_Comm comm) {
          Random random(staged ? 1 : 2);
          for (const auto& [shape, axis] : cases) {
            const Trial trial(comm, random, shape, axis);
            const auto index = [&] { return random.between(-99, 99); };
            trial.expect({Operator::add}, index, folding<Index>(0, std::plus<>()));
            trial.expect(
                {Operator::add}, [&] { return static_cast<double>(index()) / 7; }, rounded_once<double>);
            trial.expect(
                {Operator::add},
                [&] { return std::pow(1.9, static_cast<double>(index())) * (index() < 0 ? -1 : 1); },
                rounded_once<double>);
          }
        });
  }
}

template <class T>
void expect_sum(const std::vector<T>& cells, T sum) {
  const auto line = Decomposition::choose(size_of(), {cells.size()});
  expect_reduced(MPI_COMM_WORLD, {Operator::add, cell_type_of<T>()}, line, cells,
                 [&](const auto&) { return sum; });
}

TEST(Reducer, ASumIsRoundedOnceToEven) {
  expect_sum<double>({1, 0x1p-53}, 1);
  expect_sum<double>({1, 0x1p-53, DBL_TRUE_MIN}, 1 + 0x1p-52);
  expect_sum<double>({1, 0x1p-52, 0x1p-53}, 1 + 0x1p-51);
  expect_sum<double>({-1, -0x1p-52, -0x1p-53, DBL_TRUE_MIN}, -1 - 0x1p-52);
  expect_sum<double>({1e300, 1, 1e-300, -1e300, -1}, 1e-300);
  expect_sum<double>({DBL_MIN, -DBL_TRUE_MIN}, std::nextafter(DBL_MIN, 0));
  expect_sum<float>({1, 0x1p-24F, 0x1p-80F}, 1 + 0x1p-23F);
  expect_sum<float>({FLT_MAX, FLT_TRUE_MIN, -FLT_MAX}, FLT_TRUE_MIN);
}

TEST(Reducer, ASumOverflowsOnlyIfItsResultDoes) {
  expect_sum<double>({DBL_MAX, DBL_MAX, -DBL_MAX}, DBL_MAX);
  expect_sum<double>({DBL_MAX, 0x1p970, -DBL_TRUE_MIN}, DBL_MAX);
  expect_sum<double>({DBL_MAX, 0x1p970}, INFINITY);
  expect_sum<double>({DBL_MAX, DBL_MAX, -INFINITY}, -INFINITY);
  expect_sum<float>({-FLT_MAX, -FLT_MAX}, -INFINITY);
}

template <class T>
void expect_long_sum_to_cancel() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> cells;
  for (int i = 0; i < 25'000; ++i) {
    const T small = std::ldexp(T{1.7F}, Limits::min_exponent - 20 + i % 40);
    cells.insert(cells.end(),
                 {i < 12'500 ? Limits::max() : -Limits::max(), small, -T{0}, -small, Limits::denorm_min()});
  }
  expect_sum<T>(cells, 25'000 * Limits::denorm_min());
}

TEST(Reducer, ALongSumKeepsItsSmallestCells) {
  expect_long_sum_to_cancel<float>();
  expect_long_sum_to_cancel<double>();
}

TEST(Reducer, ASumIsMinusZeroOnlyIfEveryCellIs) {
  expect_sum<double>({-0.0, -0.0}, -0.0);
  expect_sum<double>({-0.0, 0.0}, 0.0);
  expect_sum<double>({-1, 1, -0.0}, 0.0);
  expect_sum<double>({}, 0.0);
}

template <class T>
void expect_same_rounded_product(MPI_Comm comm, Random& random) {
  const auto line = Decomposition::choose(size_of(comm), {random.between(1, 300)});
  std::complex<double> expected = 1;
  std::vector<std::complex<T>> shard;
  for (Index i = 0; i < line.shape()[0]; ++i) {
    const auto cell = std::polar(T{1.01F}, static_cast<T>(random.between(0, 999)));
    expected *= cell;
    if (line.shard(rank_in(comm)).contains({i})) shard.push_back(cell);
  }
  std::complex<T> product;
  run_reducer(comm, {Operator::multiply, cell_type_of<std::complex<T>>()}, line,
              std::as_bytes(std::span(shard)), std::as_writable_bytes(std::span(&product, 1)));
  EXPECT_LT(std::abs(std::complex<double>(product) - expected), 2e4 * std::numeric_limits<T>::epsilon());
  std::complex<T> first = product;
  MPI_Bcast(&first, sizeof(first), MPI_BYTE, 0, comm);
  EXPECT_EQ(product, first);
}

TEST(Reducer, EveryRankGetsTheSameRoundedProduct) {
  on_every_path(8, expect_same_rounded_product<float>);
  on_every_path(8, expect_same_rounded_product<double>);
}

TEST(Reducer, RunningAllocatesNothing) {
  if (detail::default_space() != detail::Space::host) GTEST_SKIP() << "the cells are on a device";
  const auto source = Decomposition::choose(size_of(), {40, 30}, {.ranks = {0, 1}});
  const Reduction reduction{.type = cell_type_of<double>(), .axis = 0, .spread = true};
  detail::Reducer reducer({"sum", detail::Context::of("test", MPI_COMM_WORLD), 1}, reduction, source);
  std::vector<std::byte> from(sizeof(double) * 40 * 30);
  std::vector<std::byte> to = from;
  const detail::Queue queue;
  // The transports take their buffers when they first need them.
  for (int run = 0; run < 4; ++run) reducer.run(queue, from.data(), to.data());
  const std::int64_t before = allocations();
  for (int run = 0; run < 4; ++run) reducer.run(queue, from.data(), to.data());
  EXPECT_EQ(allocations(), before);
}

}  // namespace
}  // namespace selvage::test
