// How many kernels a device gets, as Kokkos Tools see them.
#include "base/thresholds.hpp"
#include "exchange/device/device_field.hpp"

namespace selvage::test {
namespace {

using testing::ElementsAre;

template <class Body>
std::vector<std::string> launches_in(const Body& body) {
  static std::vector<std::string> names;
  body();
  names.clear();
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
      [](const char* name, std::uint32_t, std::uint64_t*) {
        // On the host, Kokkos makes a kernel of what a device does by a transfer.
        if (std::string_view(name).starts_with("selvage::")) names.emplace_back(name);
      });
  body();
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
  return names;
}

struct Doubled {
  KOKKOS_FUNCTION double operator()(double x) const { return 2 * x; }
};

TEST(Launches, EightFieldsTakeOneToPackAndOneToUnpack) {
  on_every_device_path([](MPI_Comm comm) {
    const Halo halo(Grid(comm, {4 * size_of(comm), 5, 6}, {.ranks = {0, 1, 1}}), Stencil::box(2),
                    {Boundary::periodic(), Boundary::reflect().negated(), Boundary::constant(3)});
    const View<double, 4> all("all", 8, halo.extents()[0], halo.extents()[1], halo.extents()[2]);
    std::vector<Field> fields;
    fields.reserve(8);
    for (int f = 0; f < 8; ++f)
      fields.push_back(halo.of(Kokkos::subview(all, f, Kokkos::ALL(), Kokkos::ALL(), Kokkos::ALL())));
    std::vector<std::string> expected = {"selvage::pack", "selvage::unpack"};
    // Messages that stay on the device are checked first.
    exchange(fields);
    if (detail::Context::find(comm)->device.transport)
      expected.insert(expected.begin() + 1, "selvage::check");
    expected.resize(size_of(comm) > 1 ? expected.size() : 1);
    EXPECT_EQ(launches_in([&] { exchange(fields); }), expected);
  });
}

TEST(Launches, OneWritesAllResultsOfAMultiOp) {
  on_every_device_path([](MPI_Comm comm) {
    const Array<double> x(Grid(comm, {8 * size_of(comm), 9}, {.ranks = {0, 1}}));
    const auto results = multi_rotate(x, 1, 2, 2);
    EXPECT_THAT(launches_in([&] { multi_rotate(x, 1, 2, 2, results); }), ElementsAre("selvage::local"));
  });
}

/// Lowers a threshold while it lives.
class Lowered {
 public:
  Lowered(Index& threshold, Index value) : threshold_(threshold), before_(std::exchange(threshold, value)) {}
  Lowered(const Lowered&) = delete;
  Lowered& operator=(const Lowered&) = delete;
  ~Lowered() { threshold_ = before_; }

 private:
  Index& threshold_;
  Index before_;
};

TEST(Launches, ALargeMultiOpTakesOneForItsCoreAndOneForItsRims) {
  // One result alone is too small for a kernel of its own.
  const Lowered large(detail::thresholds.own_kernel_chunks, 2000);
  on_every_device_path([](MPI_Comm comm) {
    const Array<double> x(Grid(comm, {size_of(comm), 40, 40}, {.ranks = {0, 1, 1}}));
    for (const int axis : {1, 2}) {
      const auto rotated = multi_rotate(x, axis, 2, 2);
      EXPECT_EQ(launches_in([&] { multi_rotate(x, axis, 2, 2, rotated); }).size(), 2U);
    }
  });
}

struct Neighbours {
  KOKKOS_FUNCTION double operator()(const selvage::Window<double>& u) const { return u(-1, 0) + u(0, 1); }
};

TEST(Launches, TheInteriorOfALargeStencilIsReadWithoutACopy) {
  const Lowered large(detail::thresholds.rimmed_shard_bytes, 1);
  on_every_device_path([](MPI_Comm comm) {
    Program program;
    const Array<double> x(Grid(comm, {16 * size_of(comm), 128}, {.ranks = {0, 1}}));
    static_cast<void>(program.output(
        map(Neighbours(), neighbors(program.input(x), Stencil::star(1), Boundary::periodic()))));
    const Plan plan = program.compile();
    const std::vector<std::string> names = launches_in([&] { plan.run(); });
    EXPECT_EQ(std::ranges::count(names, "selvage::map"), 9);
    EXPECT_EQ(std::ranges::count(names, "selvage::load"), 8);
  });
}

TEST(Launches, AChainOfOperatorsIsOneAndSoIsAMap) {
  on_every_device_path([](MPI_Comm comm) {
    const Array<double> x(Grid(comm, {8 * size_of(comm), 9}));
    for (const bool mapped : {false, true}) {
      Program program;
      const Value<double> u = program.input(x);
      static_cast<void>(program.output(mapped ? map(Doubled(), u) : select(u < 1.0, sqrt(u), u * u + 2.0)));
      const Plan plan = program.compile();
      EXPECT_EQ(launches_in([&] { plan.run(); }).size(), 1U);
    }
  });
}

}  // namespace
}  // namespace selvage::test
