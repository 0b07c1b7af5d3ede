#pragma once

#include <gmock/gmock.h>

#include <random>
#include <selvage/io/file.hpp>

#include "exchange/collective.hpp"
#include "oracle.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/thresholds.hpp"
#include "support/world.hpp"

namespace selvage::test {

using testing::ElementsAre;
using testing::IsEmpty;

/// Gives each test a directory that all ranks share, and fails it if anything is printed to standard error.
class InDirectory : public testing::Test {
 protected:
  void SetUp() override {
    directory = detail::broadcast_text(world, 0, rank_in() == 0 ? make_temporary_directory() : "");
    path = directory / "a.h5";
    testing::internal::CaptureStderr();
  }

  void TearDown() override {
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    on_first_rank([&] { std::filesystem::remove_all(directory); });
  }

  /// The other ranks wait before and after.
  static void on_first_rank(const std::function<void()>& body) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_in() == 0) body();
    MPI_Barrier(MPI_COMM_WORLD);
  }

  /// Makes the file at `path` with plain HDF5.
  void prepare(const std::function<void(hid_t file)>& fill, hid_t properties = H5P_DEFAULT) const {
    on_first_rank([&] { fill(own(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, properties, H5P_DEFAULT))); });
  }

  /// Makes it with the dataset /x, which is 0, 1, 2.
  void prepare_x() const {
    prepare([](hid_t file) { store(file, "x", H5T_IEEE_F64LE, {0, 1, 2}); });
  }

  /// What the directory holds once all ranks have got here.
  [[nodiscard]] Names listing() const {
    MPI_Barrier(world);
    Names names = names_in(directory);
    MPI_Barrier(world);
    return names;
  }

  MPI_Comm world = MPI_COMM_WORLD;
  std::filesystem::path directory;
  std::string path;
};

/// The array whose cells count up from `first`, row-major.
inline Array<double> ramp_on(const Grid& grid, double first = 0) {
  return scatter(grid, counting(grid.size(), first));
}

inline Array<double> ramp(const Shape& shape, double first = 0) {
  return ramp_on(Grid(MPI_COMM_WORLD, shape), first);
}

/// Cut at random places, so that shards are uneven and often empty.
inline Grid random_grid(std::mt19937& random, const Lengths& shape) {
  std::vector<int> blocks(shape.size(), 1);
  int unplaced = shape.empty() ? 1 : size_of();
  for (int factor = 2; unplaced > 1; ++factor) {
    for (; unplaced % factor == 0; unplaced /= factor) blocks[random() % shape.size()] *= factor;
  }
  GridOptions options;
  for (std::size_t a = 0; a < shape.size(); ++a) {
    std::vector<Index>& sizes = options.sizes.emplace_back(blocks[a]);
    for (hsize_t cell = 0; cell < shape[a]; ++cell) ++sizes[random() % sizes.size()];
  }
  return {MPI_COMM_WORLD, shape, options};
}

/// Up to six axes, one in ten of them empty.
inline Lengths random_shape(std::mt19937& random) {
  Lengths shape(random() % 7);
  for (hsize_t& length : shape) length = random() % 10 == 0 ? 0 : 1 + random() % (shape.size() < 4 ? 9 : 4);
  return shape;
}

}  // namespace selvage::test
