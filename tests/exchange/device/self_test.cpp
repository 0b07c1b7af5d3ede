// One GPU is enough to drive NCCL, if a rank sends to itself. Without one, this runs on the double.
#include "exchange/device/device_field.hpp"
#include "exchange/device_path.hpp"
#include "exchange/flight.hpp"

namespace selvage::test {
namespace {

TEST(Nccl, CarriesAMessageFromARankToItself) {
  using namespace detail;
  Settings settings = Settings::from_environment(MPI_COMM_SELF);
#ifdef SELVAGE_TEST_NCCL_DOUBLE
  use_nccl(settings);
#endif
  if (settings.open_nccl == nullptr) GTEST_SKIP() << "this build has no NCCL";
  settings.transport = Settings::Choice::nccl;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  const std::shared_ptr<Context> context = Context::of("test", comm, settings);
  open_device_path("test", *context);
  EXPECT_STREQ(context->device.name, "NCCL");

  // The first half of the line goes to the second.
  constexpr Index half = 1000;
  const Region cells = {Stride{0, 1, half}};
  const Piece arrival{.runs = {detail::Run{.to = half, .count = half}}, .region = 0};
  const Placement line = Placement::dense(0, {{0}, {2 * half}}, sizeof(double));
  const Transfer transfer{
      std::make_shared<Schedule>(Schedule{{}, {{0, {cells}, {}}}, {{0, {cells}, {arrival}}}}),
      cell_type_of<double>(),
      Space::device,
      line,
      {line}};
  const auto route = std::make_shared<Route>("test", context, std::vector{transfer}, 1, 0);
  const Line u("u", 2 * half);
  for (int step = 0; step < 20; ++step) {
    SlowFill{u, 0, half, static_cast<double>(step), 1, 1000}.launch();
    const Flight::Handle flight = Flight::of(route);
    flight->bind(0, u.data());
    flight->run();
    Values expected(2 * half);
    for (Index i = 0; i < 2 * half; ++i) expected[i] = static_cast<double>(step + i % half);
    EXPECT_EQ(values_of(u), expected);
  }
  MPI_Comm_free(&comm);
}

}  // namespace
}  // namespace selvage::test
