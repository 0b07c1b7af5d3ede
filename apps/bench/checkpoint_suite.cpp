// Checkpoint::save of 1 GiB, beside a raw write and sync of as many bytes, in the working directory.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <selvage/array/generate.hpp>
#include <selvage/io/checkpoint.hpp>
#include <system_error>

#include "scratch.hpp"
#include "suites.hpp"

namespace bench {

namespace {

namespace sv = selvage;

/// Each rank writes its shard as one run of a new file. Like a save, it pays for freeing the one before.
void write_and_sync(const sv::Array<double>& x, const std::string& path) {
  if (x.grid().rank() == 0) ::unlink(path.c_str());
  const auto bytes = static_cast<std::int64_t>(x.bytes());
  std::int64_t end = 0;
  MPI_Scan(&bytes, &end, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT, 0600);
  int error = file < 0 ? errno : 0;
  x.read_on_host([&](const std::byte* cells) {
    for (std::int64_t done = 0; error == 0 && done < bytes;) {
      const ssize_t count = ::pwrite(file, cells + done, bytes - done, end - bytes + done);
      if (count < 0) error = errno;
      done += count;
    }
  });
  if (error == 0 && ::fsync(file) != 0) error = errno;
  if (file >= 0) ::close(file);
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot write " + path);
}

}  // namespace

void checkpoint_suite(const Options& options, Results& results) {
  const sv::Index n = options.quick ? 64 : 512;
  const std::pair<sv::Shape, sv::Shape> cases[] = {
      {{16 * n, n * n / 16}, {0, 1}}, {{16 * n, n * n / 16}, {1, 0}}, {{n, n, n}, {1, 1, 0}}};
  const ScratchFile saved("checkpoint");
  const ScratchFile raw("raw");
  const Effort effort = {.rounds = std::min(options.effort.rounds, 3), .seconds_per_sample = 0};
  Table table{"Writing doubles to the disk"};
  for (const auto& [shape, ranks] : cases) {
    const sv::Grid grid(MPI_COMM_WORLD, shape, {.ranks = ranks});
    const sv::Array<double> x = sv::generate(grid, Irregular());
    sv::Checkpoint checkpoint(MPI_COMM_WORLD);
    checkpoint.add("x", x);
    const auto save = [&] { checkpoint.save(saved.path); };
    const auto comes_back = [&] {
      save();
      x.zero();
      checkpoint.load(saved.path);
      return sv::checksum(x) == sv::checksum(sv::generate(grid, Irregular()));
    };
    const std::string name = fmt::format("{} MiB in {} axes, {} axis cut", grid.size() * 8 >> 20,
                                         shape.axes(), ranks[0] == 0 ? "first" : "last");
    const auto seconds = table.measure(
        name, {{"checkpoint", save, comes_back}, {"pwrite, fsync", [&] { write_and_sync(x, raw.path); }}},
        effort);
    results.figures.push_back(
        {name + ": time over a raw write", seconds[0] / seconds[1], Figure::Bound::at_most, 1.5});
  }
  results.tables.push_back(table);
}

}  // namespace bench
