// Start-up and shutdown, which each need a process of their own. The argument names the scenario.
#include <map>
#include <selvage/array/operations.hpp>
#include <selvage/exchange/runtime.hpp>
#include <selvage/geometry/error.hpp>
#include <string>

namespace sv = selvage;

namespace {

template <class Body>
bool is_refused(const Body& body) {
  try {
    body();
  } catch (const sv::Error&) {
    return true;
  }
  return false;
}

sv::Array<int> sample() { return sv::scatter(sv::Grid(MPI_COMM_WORLD, {4}), std::vector{0, 1, 2, 3}); }

bool rotates(const sv::Array<int>& x) { return sv::gather(sv::rotate(x, 0, 1)) == std::vector{1, 2, 3, 0}; }

bool mpi_finalized() {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag != 0;
}

bool outlive_mpi() {
  const bool refused_early = is_refused([] { sample(); });
  MPI_Init(nullptr, nullptr);
  const sv::Array<int> x = sample();
  const bool worked = rotates(x);
  MPI_Finalize();
  return refused_early && worked && is_refused([&] { rotates(x); }) && is_refused([] { sample(); });
}

bool outlive_runtime() {
  static sv::Array<int> x;
  bool worked = false;
  {
    const sv::Runtime runtime;
    {
      const sv::Runtime inner;
    }
    x = sample();
    worked = rotates(x);
  }
  return worked && mpi_finalized() && is_refused([&] { rotates(x); });
}

bool all_ranks_throw() {
  const bool refused = is_refused([] {
    const sv::Runtime runtime;
    static_cast<void>(sv::rotate(sample(), 5, 1));
  });
  return refused && mpi_finalized();
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, bool (*)()> scenarios = {{"outlive_mpi", outlive_mpi},
                                                       {"outlive_runtime", outlive_runtime},
                                                       {"all_ranks_throw", all_ranks_throw}};
  return argc == 2 && scenarios.at(argv[1])() ? 0 : 1;
}
