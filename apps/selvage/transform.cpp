#include "transform.hpp"

#include <climits>
#include <cmath>
#include <filesystem>
#include <optional>

#include "base/arithmetic.hpp"
#include "comm/context/context.hpp"
#include "coordinates.hpp"
#include "exchange/collective.hpp"
#include "io/file/output.hpp"
#include "io/file/reading.hpp"
#include "printing.hpp"
#include "program.hpp"
#include "report.hpp"
#include "signals.hpp"

namespace selvage::command {

namespace {

namespace fs = std::filesystem;
using detail::AnyArray;
using detail::collectively;
using detail::fail;

/// The files that a dataset's cells may come from: its own, and those of a virtual or an external layout.
std::vector<fs::path> files_behind(const io::Dataset& source) {
  std::vector<fs::path> files = {io::file_name_of(source.id)};
  const auto add = [&](const std::string& name) {
    files.push_back(files.front().parent_path() / name);
    files.emplace_back(name);
  };
  std::size_t mappings = 0;
  if (source.layout == H5D_VIRTUAL) io::check(H5Pget_virtual_count(source.properties, &mappings));
  for (std::size_t m = 0; m < mappings; ++m) {
    add(io::text_from([&](char* name, std::size_t size) {
      return H5Pget_virtual_filename(source.properties, m, name, size);
    }));
  }
  for (int e = 0; e < H5Pget_external_count(source.properties); ++e) {
    std::vector<char> name(PATH_MAX + 1);
    io::check(H5Pget_external(source.properties, e, PATH_MAX, name.data(), nullptr, nullptr));
    add(name.data());
  }
  return files;
}

void require_harmless_output(const Request& request, const io::Dataset& source) {
  std::error_code absent;
  const std::string out = io::in_quotes(request.out);
  if (fs::equivalent(request.out, request.file, absent)) {
    fail("the output {} is the input file; write to another path", out);
  }
  for (const fs::path& file : files_behind(source)) {
    if (fs::equivalent(request.out, file, absent)) {
      fail("the output {} holds the input, {}; write to another path", out, source.label);
    }
  }
  if (!request.overwrite && fs::is_regular_file(request.out, absent)) {
    fail("{} exists; add --overwrite to replace it", out);
  }
}

/// The cells of all results.
double result_cells(const Job& job) {
  return static_cast<double>(job.results.size()) * static_cast<double>(detail::product(job.result_shape));
}

/// Collective. Gives the output all but the cells of the results.
void lay_out(io::Output& output, const Request& request, const io::Dataset& source, const Job& job) {
  io::Input home;
  io::Handle root;
  std::optional<Coordinates> coordinates;
  double bytes = result_cells(job) * static_cast<double>(source.cell_size());
  collectively(MPI_COMM_WORLD, [&] {
    if (world_rank() != 0) return;
    io::attempt("read the attributes and coordinates of " + source.label, [&] {
      home = {io::own(H5Iget_file_id(source.id)), io::in_quotes(io::file_name_of(source.id))};
      root = io::own(H5Gopen2(home.file, "/", H5P_DEFAULT));
      bytes += header_bytes(root) + header_bytes(source.id) * static_cast<double>(job.results.size());
      if (!request.is_multi()) bytes += coordinates.emplace(home, source, job.picks).bytes();
    });
  });
  output.edit(bytes, [&](hid_t file) {
    std::set<std::string> names;
    for (const Result& result : job.results) names.insert(result.name);
    Carrier carrier(home, file, names);
    carrier.copy_attributes(root, io::own(H5Gopen2(file, "/", H5P_DEFAULT)));
    for (const Result& result : job.results) {
      const io::Handle dataset = carrier.create_like(source, result.name, job.result_shape);
      set_offset(dataset, result.offset);
      if (coordinates) coordinates->write(carrier, dataset, result.name);
    }
  });
}

Outcome run(const Request& request, const io::Dataset& source, const Job& job) {
  const Grid grid(MPI_COMM_WORLD, job.box.shape(), job.cuts);
  const detail::CellType bytes_of_cell = {source.cell_size(), detail::CellType::Kind::opaque};
  const double copies = result_cells(job) / static_cast<double>(std::max<Index>(grid.size(), 1));
  detail::require_memory(source.label.c_str(), grid, bytes_of_cell, 1 + std::llround(copies));

  io::Output output(MPI_COMM_WORLD, request.out, io::in_quotes(request.out),
                    request.overwrite ? io::Output::Start::empty : io::Output::Start::only_new,
                    remove_on_signal);
  lay_out(output, request, source, job);
  AnyArray x;
  collectively(MPI_COMM_WORLD, [&] { x = AnyArray(grid, bytes_of_cell); });

  ProgressMeter meter(request.progress);
  Outcome outcome = {.ranks = grid.ranks(), .sent = {}};
  outcome.read_seconds = meter.stage(
      "reading", [&](const io::Progress& progress) { io::read_bytes(source, job.box.lo, x, progress); });

  std::vector<io::Output::Piece> pieces;
  outcome.operation_seconds =
      meter.stage(request.rotates() ? "rotating" : "slicing", [&](const io::Progress&) {
        const Traffic before = traffic(MPI_COMM_WORLD);
        for (AnyArray& result : detail::run(job.movement(request), x)) {
          pieces.push_back({job.results[pieces.size()].name, std::move(result)});
        }
        outcome.sent = of_all_ranks(traffic(MPI_COMM_WORLD) - before);
      });
  x = {};

  outcome.write_seconds =
      meter.stage("writing", [&](const io::Progress& progress) { output.fill(pieces, progress); });
  outcome.write_seconds += meter.stage("flushing", [&](const io::Progress&) { output.commit(); });
  return outcome;
}

}  // namespace

void transform(const Request& request) {
  std::optional<io::Dataset> source;
  std::optional<Job> job;
  const detail::NodeMap nodes = detail::Context::of("selvage", MPI_COMM_WORLD)->node_map();
  collectively(MPI_COMM_WORLD, [&] {
    const io::Input input = io::open_input(request.file);
    io::attempt("read " + input.label, [&] {
      source.emplace(input, request.dataset).require_plain_cells();
      job.emplace(request, *source, nodes);
      if (world_rank() == 0) require_harmless_output(request, *source);
    });
  });
  print(report(request, *source, *job, run(request, *source, *job)));
}

}  // namespace selvage::command
