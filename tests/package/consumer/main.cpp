// Multi-rotates an array. If there are files, it goes through one, so that every dependency is linked.
#include <iostream>
#include <numeric>
#include <selvage/selvage.hpp>

namespace sv = selvage;

int main(int argc, char** argv) try {
  const sv::Runtime runtime(argc, argv);
  constexpr int n = 11;
  std::vector<int> cells(n);
  std::iota(cells.begin(), cells.end(), 0);

  const sv::Grid grid(MPI_COMM_WORLD, {n});
  sv::Array<int> x = sv::scatter(grid, cells);
#if SELVAGE_WITH_HDF5 || defined(INSIST_ON_FILES)
  sv::File file(MPI_COMM_WORLD, "consumer.h5", sv::File::Mode::replace);
  file.write("x", x);
  file.commit();
  x = sv::read<int>(grid, "consumer.h5", "x");
#endif
  const auto shifted = sv::multi_rotate(x, 0, 2, 1);

  int wrong = 0;
  for (int result = 0; result < 4; ++result) {
    const std::vector<int> actual = sv::gather(shifted.at(result));
    if (grid.rank() != 0) continue;
    for (int i = 0; i < n; ++i) wrong += actual.at(i) == (i + 2 - result + n) % n ? 0 : 1;
  }
  if (grid.rank() == 0) {
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    std::cout << "Selvage " SELVAGE_VERSION_STRING " on " << ranks << " ranks: " << wrong << " wrong cells\n";
  }
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
