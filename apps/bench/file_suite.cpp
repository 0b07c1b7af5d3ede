// Reading and writing one array on every cut and in several kinds of chunk, in the working directory.
#include <fcntl.h>
#include <hdf5.h>

#include <algorithm>
#include <selvage/io/checkpoint.hpp>
#include <selvage/io/file.hpp>
#include <span>

#include "scratch.hpp"
#include "suites.hpp"

namespace bench {

namespace {

namespace sv = selvage;

/// Makes a file with the dataset "x", whose space is allocated. Without a `chunk`, it is contiguous.
void make_dataset(const std::string& path, const sv::Shape& shape, const sv::Shape& chunk) {
  const std::vector<hsize_t> lengths(shape.begin(), shape.end());
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t space = H5Screate_simple(shape.axes(), lengths.data(), nullptr);
  const hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
  if (!chunk.empty())
    H5Pset_chunk(properties, chunk.axes(), std::vector<hsize_t>(chunk.begin(), chunk.end()).data());
  H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY);
  const hid_t dataset = H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, properties, H5P_DEFAULT);
  for (const hid_t id : {dataset, properties, space, file}) H5Idec_ref(id);
}

void flush(const std::string& path) {
  const int file = ::open(path.c_str(), O_WRONLY);
  ::fsync(file);
  ::close(file);
}

}  // namespace

void file_suite(const Options& options, Results& results) {
  const sv::Index n = options.quick ? 64 : 2048;
  const sv::Shape shape = {n, n, 3};
  const std::pair<const char*, sv::Shape> layouts[] = {{"contiguous", sv::Shape()},
                                                       {"chunks of whole rows", {n / 32, n, 3}},
                                                       {"square chunks", {n / 16, n / 16, 3}},
                                                       {"chunks of one layer", {n / 8, n / 8, 1}},
                                                       {"small chunks", {16, 16, 3}}};
  const ScratchFile scratch("file");
  const Effort effort = {.rounds = std::min(options.effort.rounds, 5), .seconds_per_sample = 0};
  Table table{fmt::format("Reading and writing {}x{}x3 doubles", n, n)};
  std::array<std::vector<double>, 2> all;
  for (const auto& [layout, chunk] : layouts) {
    for (int cut = 0; cut < shape.axes(); ++cut) {
      sv::Shape ranks = {1, 1, 1};
      ranks[cut] = 0;
      const sv::Grid grid(MPI_COMM_WORLD, shape, {.ranks = ranks});
      const sv::Array<double> x = sv::generate(grid, Irregular());
      MPI_Barrier(MPI_COMM_WORLD);
      if (grid.rank() == 0) make_dataset(scratch.path, shape, chunk);
      sv::File file(MPI_COMM_WORLD, scratch.path, sv::File::update);
      // A commit would flush it too, but the next write would then start with a copy.
      const auto write = [&] {
        file.write("x", x);
        flush(file.temporary_path());
      };
      const auto read = [&] { return file.read<double>("x", {.grid = {.ranks = ranks}}); };
      const auto comes_back = [&] {
        write();
        return sv::checksum(read()) == sv::checksum(x);
      };
      const auto seconds = table.measure(fmt::format("{}, axis {} cut", layout, cut),
                                         {{"write", write, comes_back}, {"read", read}}, effort);
      for (const int way : {0, 1}) all[way].push_back(seconds[way]);
    }
  }
  for (const int way : {0, 1}) {
    const auto add = [&](const char* which, std::span<const double> seconds) {
      results.figures.push_back(
          {fmt::format("{}: the slowest {} over the best layout", way == 0 ? "write" : "read", which),
           std::ranges::max(seconds) / std::ranges::min(all[way]), Figure::Bound::at_most, 3});
    };
    add("time in large chunks or none", std::span(all[way]).first(all[way].size() - shape.size()));
    add("time in small chunks", std::span(all[way]).last(shape.size()));
  }
  results.tables.push_back(table);
}

}  // namespace bench
