// Three shifted copies of a sharded array, from one exchange.
#include <iostream>
#include <selvage/selvage.hpp>

namespace sv = selvage;

int main(int argc, char** argv) try {
  const sv::Runtime runtime(argc, argv);

  const sv::Grid grid(MPI_COMM_WORLD, {8});
  const auto x = sv::generate(grid, KOKKOS_LAMBDA(sv::Point p) { return static_cast<int>(p[0]); });
  const auto shifted = sv::multi_rotate(x, 0, 1, 1);  // axis 0, up to 1 left and 1 right

  for (const sv::Array<int>& result : shifted) {
    const std::vector<int> cells = sv::gather(result);
    if (grid.rank() != 0) continue;
    for (const int cell : cells) std::cout << cell << ' ';
    std::cout << '\n';
  }
  if (grid.rank() == 0) std::cout << "rank 0 sent " << sv::traffic(MPI_COMM_WORLD) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
