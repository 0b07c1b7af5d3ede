// The ghosts of a periodic box stencil, for doubles.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <selvage/exchange/halo.hpp>

#include "comm/context/context.hpp"
#include "halo_baselines.hpp"
#include "petsc_forms.hpp"
#include "suites.hpp"

namespace bench {

namespace {

namespace sv = selvage;

struct Family {
  const char* name;
  int axes;
  int split;  ///< as an axis of a HaloProblem
  int fields;
  std::vector<int> sizes;
  bool with_petsc = true;
};

/// A duplicate of the world on which Selvage uses one transport, which it reads at a communicator's first
/// grid.
class World {
 public:
  explicit World(const char* transport) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    setenv("SELVAGE_TRANSPORT", transport, 1);
    static_cast<void>(sv::Grid(comm, {}));
  }
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() { MPI_Comm_free(&comm); }

  MPI_Comm comm = MPI_COMM_NULL;
};

template <class ViewType>
Exchange with_selvage(MPI_Comm comm, const HaloProblem& problem) {
  constexpr int first = 3 - static_cast<int>(ViewType::rank);
  sv::Shape shape;
  sv::Shape ranks;
  Kokkos::LayoutRight layout;
  for (int a = first; a < 3; ++a) {
    int count = 1;
    if (a == problem.split) MPI_Comm_size(comm, &count);
    ranks.push_back(count);
    shape.push_back(count * problem.cells[a]);
    layout.dimension[a - first] = problem.extent(a);
  }
  const sv::Halo halo(sv::Grid(comm, shape, {.ranks = ranks}), sv::Stencil::box(problem.ghosts[2]),
                      sv::Boundary::periodic());
  std::vector<ViewType> views;
  views.reserve(problem.fields.size());
  for (double* field : problem.fields) views.emplace_back(field, layout);
  if (views.size() == 1) return [halo, u = views[0]] { halo.exchange(u); };
  return [halo, views] { halo.exchange(views); };
}

template <class Data>
using HostView = Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::HostSpace>;

/// Returns the seconds of: Selvage, Selvage over MPI alone, the three hand-written forms, and PETSc's if any.
std::vector<double> measure(const Family& family, int n, int width, const Options& options, Table& table) {
  const bool solid = family.axes == 3;
  HaloProblem problem{{solid ? n : 1, n, n}, {solid ? width : 0, width, width}, family.split};
  std::vector<HostView<double*>> memory;
  for (int f = 0; f < family.fields; ++f) {
    memory.emplace_back("u", problem.extent(0) * problem.extent(1) * problem.extent(2));
    problem.fields.push_back(memory.back().data());
  }
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const auto value = [&](int i, int j, int k) {
    double number = 0;
    for (int a = 0; const int at : {i, j, k}) {
      const int whole = problem.cells[a] * (a == family.split ? ranks : 1);
      number = number * whole + (at - problem.ghosts[a] + rank * problem.cells[a] + whole) % whole;
      ++a;
    }
    return number;
  };
  const auto checked = [&](const char* name, const Exchange& run) {
    return Form{name, run, [&, run] {
                  for (int f = 0; f < family.fields; ++f) {
                    for_each_position(
                        problem, [&, cell = problem.fields[f]](int i, int j, int k, bool is_owned) mutable {
                          *cell++ = is_owned ? value(i, j, k) + f : -1;
                        });
                  }
                  run();
                  bool right = true;
                  for (int f = 0; f < family.fields; ++f) {
                    for_each_position(problem,
                                      [&, cell = problem.fields[f]](int i, int j, int k, bool) mutable {
                                        right = *cell++ == value(i, j, k) + f && right;
                                      });
                  }
                  return right;
                }};
  };
  const World any("auto");
  const World messages("mpi");
  const auto selvage = solid ? with_selvage<HostView<double***>> : with_selvage<HostView<double**>>;
  std::vector<Form> forms = {checked("Selvage", selvage(any.comm, problem)),
                             checked("Selvage, mpi", selvage(messages.comm, problem)),
                             checked("per direction", message_per_direction(problem)),
                             checked("datatypes", subarray_datatypes(problem)),
                             checked("per peer", message_per_peer(problem))};
  if (family.with_petsc) std::ranges::move(petsc_forms(problem, value), std::back_inserter(forms));
  return table.measure(fmt::format("{}^{}, width {}", n, family.axes, width), forms, options.effort);
}

double geometric_mean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

void run(const Family& family, bool has_targets, const Options& options, Results& results) {
  Table table{fmt::format("Halo exchange, {}", family.name)};
  std::vector<double> over_hand;
  std::vector<double> mpi_over_hand;
  std::vector<double> over_petsc;
  for (const int n : family.sizes) {
    if (options.quick && n != family.sizes.front()) continue;
    for (const int width : {1, 3}) {
      const std::vector<double> seconds = measure(family, n, width, options, table);
      const double hand = std::min({seconds[2], seconds[3], seconds[4]});
      over_hand.push_back(hand / seconds[0]);
      mpi_over_hand.push_back(hand / seconds[1]);
      if (seconds.size() > 5) over_petsc.push_back(std::min(seconds[5], seconds[6]) / seconds[0]);
    }
  }
  const auto add = [&](const char* name, double ratio, double target) {
    results.figures.push_back({fmt::format("{}: {}", family.name, name), ratio,
                               has_targets ? Figure::Bound::at_least : Figure::Bound::none, target});
  };
  add("speed over the best by hand, mean", geometric_mean(over_hand), 1.5);
  add("speed over the best by hand, worst case", *std::min_element(over_hand.begin(), over_hand.end()), 0.95);
  add("speed with mpi over the best by hand, mean", geometric_mean(mpi_over_hand), 0.95);
  if (!over_petsc.empty()) add("speed over PETSc, mean", geometric_mean(over_petsc), 5);
  results.tables.push_back(table);
}

}  // namespace

void halo_suite(const Options& options, Results& results) {
  run({"3-D", 3, 0, 1, {8, 16, 32, 64, 128, 256}}, true, options, results);
}

void halo_variants_suite(const Options& options, Results& results) {
  run({"3-D, contiguous axis split", 3, 2, 1, {8, 16, 32, 64, 128, 256}}, false, options, results);
  run({"2-D", 2, 1, 1, {16, 64, 256, 1024, 4096}}, false, options, results);
  run({"3-D, 8 fields", 3, 0, 8, {8, 16, 32, 64, 128}}, false, options, results);
}

void oversubscribed_suite(const Options& options, Results& results) {
  const Family family{"", 3, 0, 1, options.quick ? std::vector{8} : std::vector{8, 32, 64}, false};
  // A sample must span many of the scheduler's turns.
  const Options patient{{options.effort.rounds, 10 * options.effort.seconds_per_sample}, options.quick};
  const World world("auto");
  const sv::detail::Context& context = *sv::detail::Context::find(world.comm);
  Table table{"Halo exchange in a row of ranks that may share cores"};
  std::array<double, 2> worst = {};
  for (const int n : family.sizes) {
    const std::vector<double> seconds = measure(family, n, 1, patient, table);
    for (std::size_t f = 0; f < worst.size(); ++f)
      worst[f] = std::max(worst[f], seconds[f] / std::min({seconds[2], seconds[3], seconds[4]}));
  }
  const Figure::Bound bound = context.oversubscribed() ? Figure::Bound::at_most : Figure::Bound::none;
  results.figures.push_back({"oversubscribed: time over the best by hand, worst case", worst[0], bound, 2});
  results.figures.push_back(
      {"oversubscribed: time with mpi over the best by hand, worst case", worst[1], bound, 2});
  results.tables.push_back(table);
}

}  // namespace bench
