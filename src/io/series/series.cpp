#include <selvage/io/series.hpp>

#include <cmath>
#include <cstring>
#include <selvage/array/movement.hpp>
#include <variant>

#include "halo/grid_state.hpp"
#include "halo/owned_cells.hpp"
#include "io/file/call.hpp"
#include "io/file/checksum.hpp"
#include "io/file/writing.hpp"
#include "io/series/xdmf.hpp"

namespace selvage {

namespace {

namespace io = detail::io;
using detail::AnyArray;
using detail::fail;
using detail::in_quotes;
using Description = io::SeriesDescription;

/// What all ranks must agree on when they pass coordinates.
std::string coordinates_text(const std::vector<double>& values) {
  return fmt::format(
      "{} coordinates with the checksum {:08x}", values.size(),
      io::crc_of({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)}));
}

std::string series_options_text(const SeriesOptions& options) {
  std::string text = fmt::format("({}) in ({}) and {}", io::list_text(options.dimensions),
                                 io::list_text(options.units), in_quotes(options.time_units));
  for (const std::vector<double>& values : options.coordinates) text += ", " + coordinates_text(values);
  if (options.resume) text += fmt::format(", resumed at {}", *options.resume);
  return text + (options.replace ? "" : ", only new") + (options.xdmf ? "" : ", without XDMF");
}

}  // namespace

class Series::State {
 public:
  /// Where a member's cells are, and the grid of their array.
  struct Cells {
    std::variant<AnyArray, Field> held;
    Grid grid;
    detail::CellType type;
  };

  /// Collective.
  State(MPI_Comm comm, const std::string& path, const SeriesOptions& options)
      : description(options), comm_(comm), label_(in_quotes(path)) {
    if (options.resume && std::isnan(*options.resume)) fail("the time to resume at is NaN; give a number");
    const std::string xdmf = options.xdmf ? io::xdmf_path_of(path) : "";
    detail::on_rank_zero(comm, [&] {
      io::AtomicFile::remove_leftovers(path);
      io::AtomicFile::remove_leftovers(xdmf);
      std::error_code absent;
      resumes_ = options.resume && std::filesystem::exists(path, absent);
      if (resumes_)
        times = io::attempt("read " + label_, [&] { return io::recorded_times(io::Source(path)); });
    });
    detail::broadcast(comm, 0, &resumes_, sizeof(resumes_));
    const double last = options.resume.value_or(0);
    std::size_t kept =
        std::ranges::find_if_not(times, [&](double time) { return time <= last; }) - times.begin();
    detail::broadcast(comm, 0, &kept, sizeof(kept));
    times.resize(kept);
    detail::broadcast(comm, 0, times.data(), kept * sizeof(double));

    using Start = io::Output::Start;
    using Existing = io::AtomicFile::Existing;
    const Start start = resumes_ ? Start::copy : options.replace ? Start::empty : Start::only_new;
    output_ = std::make_unique<io::Output>(comm, path, label_, start);
    output_->expect_many_commits();
    hidden.emplace_back(output_->temporary_path());
    if (xdmf.empty()) return;
    detail::on_rank_zero(comm, [&] {
      xdmf_ = std::make_unique<io::XdmfFile>(path,
                                             start == Start::only_new ? Existing::refuse : Existing::replace);
    });
    hidden.emplace_back(detail::broadcast_text(comm, 0, xdmf_ ? xdmf_->temporary_path() : ""));
  }

  void run(const char* call, const std::string& arguments, const std::function<void()>& work) const {
    io::run_file_call(comm_, call, label_, arguments, [&] {
      if (!output_) fail("{} has been closed; make a new Series to go on", label_);
      work();
    });
  }

  /// Collective.
  [[nodiscard]] std::string text_of_rank_zero(const std::string& text) const {
    return detail::broadcast_text(comm_, 0, text);
  }

  /// A public call that adds the cells that `find` returns.
  void add(const std::string& name, const VariableOptions& options, const std::function<Cells()>& find) {
    const char* const call = "Series::add";
    const std::string arguments =
        fmt::format("{} along ({}), in {} and called {}", in_quotes(name), io::list_text(options.dimensions),
                    in_quotes(options.units), in_quotes(options.long_name));
    std::vector<Cells> found;
    run(call, arguments, [&] {
      collectively(comm_, [&] {
        int relation = MPI_UNEQUAL;
        MPI_Comm_compare(comm_, found.emplace_back(find()).grid.comm(), &relation);
        if (relation != MPI_UNEQUAL) return;
        fail("{} lies on other ranks than the series; give both one communicator", in_quotes(name));
      });
    });
    const Cells& cells = found.front();
    run(call, detail::shape_text(cells.grid.shape()) + " " + to_string(cells.type), [&] {
      const std::size_t number = description.add(name, cells.type, cells.grid.shape(), options);
      if (number == cells_.size()) cells_.push_back(cells);
      cells_[number] = cells;
    });
  }

  /// Collective.
  void write(double time) {
    detail::broadcast(comm_, 0, &time, sizeof(time));
    if (!std::isfinite(time)) fail("the time is {}; give a finite one", time);
    if (!times.empty() && time <= times.back())
      fail("{} has a record at the time {}, so {} is too early; give a later one", label_, times.back(),
           time);
    if (names_.empty()) begin();
    if (output_->is_committed()) output_->reopen();
    if (!time_) {
      const Grid point(comm_, Shape());
      collectively(comm_, [&] { time_ = AnyArray(point, detail::cell_type_of<double>()); });
    }
    time_.write_on_host([&](std::byte* cell) { std::memcpy(cell, &time, sizeof(time)); });

    resize(std::ssize(times) + 1);
    std::vector<io::Output::Piece> pieces = {piece(0, time_)};
    for (std::size_t m = 0; m < cells_.size(); ++m) {
      if (const auto* const array = std::get_if<AnyArray>(&cells_[m].held)) {
        pieces.push_back(piece(m + 1, *array));
        continue;
      }
      // Views go through a copy, one at a time.
      AnyArray copy;
      collectively(comm_, [&] { copy = AnyArray(cells_[m].grid, cells_[m].type); });
      const Field& field = std::get<Field>(cells_[m].held);
      if (!detail::FieldReader(field).halo().grid.is_regular()) copy.zero();
      detail::run_copy(field, copy, true);
      output_->fill(std::array{piece(m + 1, copy)});
    }
    output_->fill(pieces);
    output_->commit();
    times.push_back(time);
    publish_xdmf();
  }

  /// Collective.
  void close() {
    if (names_.empty()) {
      begin();
      resize(std::ssize(times));
      output_->commit();
      publish_xdmf();
    }
    collectively(comm_, [&] {
      output_.reset();
      xdmf_.reset();
    });
    hidden.clear();
    cells_.clear();
  }

  Description description;
  std::vector<double> times;
  std::vector<std::filesystem::path> hidden;

 private:
  /// Collective. Gives the file all but its records, or checks that it has that.
  void begin() {
    std::vector<std::string> names = {Description::time_name};
    for (const Description::Member& member : description.members()) names.push_back(member.name);
    if (resumes_) {
      detail::on_rank_zero(comm_, [&] {
        io::attempt("read " + label_,
                    [&] { description.require_match(output_->source(), std::ssize(times)); });
      });
    } else {
      const io::Schema schema = description.schema();
      // netCDF-C may spell a name with accents in another way.
      const std::vector<std::string> all = output_->define(schema, io::Format::netcdf4);
      std::copy_backward(all.end() - std::ssize(cells_), all.end(), names.end());
      output_->edit_cells(schema.bytes(), [all, axes = description.axes()](const io::Output::Finder& find) {
        auto name = all.begin();
        for (const Description::Axis& axis : axes) {
          if (axis.coordinates.empty()) continue;
          find(*++name).write({{0}, {axis.length}}, H5T_NATIVE_DOUBLE,
                              std::as_bytes(std::span(axis.coordinates)).data());
        }
      });
    }
    description.fix();
    names_ = std::move(names);
  }

  /// The next record of the variable with that number in `names_`.
  [[nodiscard]] io::Output::Piece piece(std::size_t number, const AnyArray& x) const {
    io::Extents origin(x.axes() + 1);
    origin[0] = std::ssize(times);
    return {names_[number], x, origin};
  }

  /// Collective. Gives every variable that many records. Only the last may be new.
  void resize(Index records) {
    double bytes = 0;
    output_->examine([&](const io::Input& input) {
      for (const std::string& name : names_) {
        const io::Dataset series(input, name);
        io::Hyperslab record = {io::Extents(series.shape.size()), series.shape};
        record.count[0] = 1;
        bytes += io::room_for(series, record);
      }
    });
    output_->edit(bytes, [names = names_, records](hid_t file) {
      for (const std::string& name : names) io::resize_series(file, name, records);
    });
  }

  void publish_xdmf() {
    detail::on_rank_zero(comm_, [&] {
      if (xdmf_) xdmf_->publish(description, times);
    });
  }

  MPI_Comm comm_;
  std::string label_;
  bool resumes_ = false;
  std::unique_ptr<io::Output> output_;
  std::unique_ptr<io::XdmfFile> xdmf_;  ///< on rank 0
  std::vector<Cells> cells_;            ///< of each member
  std::vector<std::string> names_;      ///< of the time and the members, once the file has them
  AnyArray time_;
};

Series::Series(MPI_Comm comm, const std::filesystem::path& path, const SeriesOptions& options) {
  const std::string label = in_quotes(path.string());
  io::run_file_call(comm, "Series", label, label + " along " + series_options_text(options),
                    [&] { state_ = std::make_unique<State>(comm, path, options); });
}

Series::Series(Series&&) noexcept = default;
Series& Series::operator=(Series&&) noexcept = default;
Series::~Series() = default;

Series::State& Series::state() const {
  if (!state_) fail("Series: this one was moved from; use the one it was moved to");
  return *state_;
}

void Series::add(const std::string& name, const AnyArray& array, const VariableOptions& options) {
  state().add(name, options, [&] { return State::Cells{array, array.grid(), array.type()}; });
}

void Series::add(const std::string& name, const Field& field, const VariableOptions& options) {
  state().add(name, options, [&] {
    const detail::FieldReader reader(field);
    reader.require_fit(in_quotes(name).c_str(), 0, false);
    const std::shared_ptr<detail::Context>& context = reader.halo().grid.state().context;
    detail::Decomposition split = array_split(reader);
    if (!split.is_regular()) split = detail::Decomposition::choose(context->size(), split.shape());
    return State::Cells{field, Grid(std::make_shared<detail::GridState>(context, split)),
                        reader.cells().type};
  });
}

void Series::set_coordinates(const std::string& dimension, const std::vector<double>& coordinates,
                             const std::string& units) {
  state().run(
      "Series::set_coordinates",
      fmt::format("{}, {} in {}", in_quotes(dimension), coordinates_text(coordinates), in_quotes(units)),
      [&] { state().description.set_coordinates(dimension, coordinates, units); });
}

void Series::set_attribute(const std::string& object, const std::string& name, const std::string& text) {
  // Rank 0's text is the one kept, since it may be a date or the name of a node.
  state().run("Series::set_attribute", fmt::format("{} of {}", in_quotes(name), in_quotes(object)),
              [&] { state().description.set_attribute(object, name, state().text_of_rank_zero(text)); });
}

void Series::write(double time) {
  state().run("Series::write", "", [&] { state().write(time); });
}

void Series::close() {
  state().run("Series::close", "", [&] { state().close(); });
}

const std::vector<double>& Series::times() const { return state().times; }

std::vector<std::filesystem::path> Series::temporary_paths() const { return state().hidden; }

std::filesystem::path Series::xdmf_path(const std::filesystem::path& path) { return io::xdmf_path_of(path); }

}  // namespace selvage
