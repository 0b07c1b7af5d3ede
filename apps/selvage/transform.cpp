#include "transform.hpp"

#include <climits>
#include <cmath>
#include <filesystem>
#include <memory>

#include "base/arithmetic.hpp"
#include "carrier.hpp"
#include "comm/context/context.hpp"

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

void require_harmless_output(const Request& request, const io::Variable& source) {
  std::error_code absent;
  const std::string out = io::in_quotes(request.out);
  if (fs::equivalent(request.out, request.file, absent)) {
    fail("the output {} is the input file; write to another path", out);
  }
  for (const fs::path& file : source.dataset ? files_behind(*source.dataset) : std::vector<fs::path>()) {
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

/// Collective. Gives the output all but the cells of the results, and returns their names in it.
std::vector<std::string> lay_out(io::Output& output, const Request& request, const io::Source& file,
                                 const io::Variable& source, const Job& job) {
  std::unique_ptr<Carrier> carrier;
  const io::Schema none;
  detail::on_rank_zero(MPI_COMM_WORLD, [&] {
    io::attempt("read the attributes and coordinates of " + source.label, [&] {
      const auto [home, name] = file.home_of(request.dataset);
      carrier = std::make_unique<Carrier>(home, name, job, request.format);
    });
  });
  const io::Schema& schema = carrier ? carrier->schema() : none;
  std::vector<std::string> names = output.define(schema, carrier ? carrier->format() : io::Format::hdf5);
  output.edit_cells(schema.bytes() - result_cells(job) * static_cast<double>(source.cell_size()),
                    [&](const io::Output::Finder& find) { carrier->copy_cells(names, find); });
  return names;
}

Outcome run(const Request& request, const io::Source& file, const io::Variable& source, const Job& job) {
  const Grid grid(MPI_COMM_WORLD, job.box.shape(), job.cuts);
  const detail::CellType bytes_of_cell = {source.cell_size(), detail::CellType::Kind::opaque};
  const double copies = result_cells(job) / static_cast<double>(std::max<Index>(grid.size(), 1));
  detail::require_memory(source.label.c_str(), grid, bytes_of_cell, 1 + std::llround(copies));

  io::Output output(MPI_COMM_WORLD, request.out, io::in_quotes(request.out),
                    request.overwrite ? io::Output::Start::empty : io::Output::Start::only_new,
                    remove_on_signal);
  const std::vector<std::string> names = lay_out(output, request, file, source, job);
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
        for (AnyArray& result : detail::perform(job.movement(request), {&x, 1})) {
          pieces.push_back({names[pieces.size()], std::move(result), {}, source.type});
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
  std::unique_ptr<io::Source> file;
  std::unique_ptr<io::Variable> source;
  std::unique_ptr<Job> job;
  const detail::NodeMap nodes = detail::Context::of("selvage", MPI_COMM_WORLD)->node_map();
  collectively(MPI_COMM_WORLD, [&] {
    file = std::make_unique<io::Source>(request.file);
    io::attempt("read " + file->label(), [&] {
      source = std::make_unique<io::Variable>(file->variable(request.dataset));
      source->require_plain_cells();
      job = std::make_unique<Job>(request, *source, io::names_of(file->dimensions(*source)), nodes);
      if (world_rank() == 0) require_harmless_output(request, *source);
    });
  });
  print(report(request, *source, *job, run(request, *file, *source, *job)));
}

}  // namespace selvage::command
