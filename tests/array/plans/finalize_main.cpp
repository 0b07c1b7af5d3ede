// A plan may outlive MPI, and is refused from then on.
#include <selvage/array/program.hpp>
#include <selvage/geometry/error.hpp>

namespace sv = selvage;

int main() {
  MPI_Init(nullptr, nullptr);
  const sv::Array<int> x = sv::scatter(sv::Grid(MPI_COMM_WORLD, {4}), std::vector{0, 1, 2, 3});
  sv::Program program;
  const sv::Value<int> u = program.input(x);
  program.output(x, sv::rotate(u, 0, 1) + sv::rotate(u, 0, -1));
  const sv::Plan plan = program.compile();
  plan.run(2);
  const bool worked = sv::gather(x) == std::vector{4, 8, 4, 8};
  MPI_Finalize();
  try {
    plan.run();
  } catch (const sv::Error&) {
    return worked ? 0 : 1;
  }
  return 1;
}
