#include <selvage/io/any_file.hpp>

#include "base/abandon.hpp"
#include "exchange/collective.hpp"
#include "io/file/call.hpp"
#include "io/file/classic_writing.hpp"
#include "io/file/reading.hpp"
#include "io/file/types.hpp"
#include "io/file/writing.hpp"

namespace selvage::detail {

using namespace io;

namespace {

/// What all ranks must agree on when they pass an array.
std::string array_text(const std::string& name, const AnyArray& x) {
  return x ? fmt::format("{}, {} {}", in_quotes(name), shape_text(x.shape()), to_string(x.type()))
           : "no array";
}

std::string attribute_text(const std::string& object, const std::string& name) {
  return fmt::format("{} of {}", in_quotes(name), in_quotes(object));
}

std::string options_text(const ReadOptions& options) {
  return fmt::format("{}{}{}", options.unpack ? ", unpacked" : "",
                     options.default_fill ? ", with default fills" : "",
                     options.step ? fmt::format(", step {}", *options.step) : "");
}

}  // namespace

class AnyFile::State {
 public:
  State(MPI_Comm communicator, const std::string& path, Mode mode)
      : comm(communicator), path_(path), label_(in_quotes(path)) {
    constexpr const char* modes[] = {"read_only", "create", "update", "replace"};
    run("File", fmt::format("{} in mode {}", label_, modes[mode]), [&] {
      if (mode == read_only) {
        collectively(comm, [&] { kept_ = std::make_unique<Source>(path_); });
      } else if (mode == update) {
        std::ignore = output();
      } else {
        output_.emplace(comm, path_, label_, mode == create ? Output::Start::only_new : Output::Start::empty);
      }
    });
  }

  ~State() {
    // HDF5 closes everything when MPI stops, and may since have given the number to another object.
    if (kept_ && !mpi_is_running()) abandon(kept_.release());
  }

  template <class Work>
  std::invoke_result_t<Work> run(const char* call, const std::string& arguments, const Work& work) const {
    return run_file_call(comm, call, label_, arguments, work);
  }

  /// Collective. What `look` finds in the file as it is now.
  template <class Look>
  auto find(const Look& look) const {
    std::optional<std::invoke_result_t<Look, const Source&>> found;
    collectively(comm, [&] {
      attempt("read " + label_, [&] {
        found.emplace(kept_ ? look(*kept_) : look(output_ ? output_->source() : Source(path_, label_)));
      });
    });
    return std::move(*found);
  }

  /// A public call that only looks.
  template <class Look>
  auto query(const char* call, const std::string& arguments, const Look& look) const {
    return run(call, arguments, [&] { return find(look); });
  }

  /// A public call that reads an attribute, which must be one value if `single`.
  template <class Read>
  auto read_attribute(const std::string& object, const std::string& name, bool single,
                      const Read& read) const {
    return query("File::read_attribute", attribute_text(object, name), [&](const Source& source) {
      const Attribute attribute = source.attributes(object).at(name);
      const bool empty_text = attribute.is_text() && attribute.texts() == std::vector<std::string>{""};
      if (single && attribute.count != 1 && !empty_text) {
        fail("{} has {} values; read it as a std::vector", attribute.label, attribute.count);
      }
      return read(attribute);
    });
  }

  /// A public call that sets the attribute that `make` returns on rank 0.
  void write_attribute(const std::string& object, const std::string& name,
                       const std::function<Attribute()>& make) {
    run("File::write_attribute", attribute_text(object, name), [&] {
      Output& file = output();
      Attribute attribute = Attribute::of_text(name, "");
      on_rank_zero(comm, [&] {
        if (name.empty()) fail("the attribute's name is empty; give it one");
        require_no_null(name);
        attribute = make();
      });
      (file.is_classic() ? ClassicWriting::write_attribute : io::write_attribute)(file, object, attribute);
    });
  }

  /// A public call that writes `x` as a whole dataset, or `appends` it as a step.
  void write(const char* call, const std::string& name, const AnyArray& x, bool appends) {
    run(call, array_text(name, x), [&] {
      require_same_ranks(x);
      Output& file = output();
      if (file.is_classic()) return classic.write(file, name, x, appends);
      (appends ? append_array : write_array)(file, name, x);
    });
  }

  /// Collective. Returns the uncommitted file. If there is none, it starts as the committed one.
  Output& output() {
    require_writable();
    if (!output_) return output_.emplace(comm, path_, label_, Output::Start::copy);
    if (output_->is_committed()) output_->reopen();
    return *output_;
  }

  /// The same, for a change that only an HDF5 file allows.
  Output& hdf5_output(const char* change) {
    Output& file = output();
    if (file.is_classic()) refuse_classic(label_, change);
    return file;
  }

  void commit() {
    require_writable();
    if (output_ && !output_->is_committed()) output_->commit();
  }

  [[nodiscard]] std::string temporary_path() const {
    return output_ && output_->has_temporary() ? output_->temporary_path() : "";
  }

  void require_same_ranks(const AnyArray& x) const {
    int relation = MPI_UNEQUAL;
    MPI_Comm_compare(comm, x.grid().comm(), &relation);
    if (relation != MPI_UNEQUAL) return;
    fail("the array lies on other ranks than {} is open on; open it on the communicator of the array's grid",
         label_);
  }

  MPI_Comm comm;
  ClassicWriting classic;

 private:
  void require_writable() const {
    if (kept_) fail("{} is open read_only; open it with File::update to change it", label_);
  }

  std::string path_;
  std::string label_;
  std::unique_ptr<Source> kept_;  ///< a read_only file stays open, so it stays the same if it is replaced
  std::optional<Output> output_;
};

AnyFile::AnyFile(MPI_Comm comm, const std::filesystem::path& path, Mode mode)
    : state_(std::make_unique<State>(comm, path, mode)) {}

AnyFile::AnyFile(AnyFile&&) noexcept = default;
AnyFile& AnyFile::operator=(AnyFile&&) noexcept = default;
AnyFile::~AnyFile() = default;

AnyFile::State& AnyFile::state() const {
  if (!state_) fail("File: this one was moved from; use the one it was moved to");
  return *state_;
}

MPI_Comm AnyFile::comm() const { return state().comm; }

std::vector<std::string> AnyFile::datasets() const {
  return state().query("File::datasets", "", [](const Source& source) { return source.variable_names(); });
}

bool AnyFile::contains(const std::string& name) const {
  return state().query("File::contains", in_quotes(name),
                       [&](const Source& source) { return source.contains(name); });
}

Shape AnyFile::shape(const std::string& name) const {
  return state().query("File::shape", in_quotes(name), [&](const Source& source) {
    const Variable variable = source.variable(name);
    if (!variable.refusal.empty()) throw Error(variable.refusal);
    return variable.array_shape();
  });
}

std::string AnyFile::cell_type(const std::string& name) const {
  return state().query("File::cell_type", in_quotes(name),
                       [&](const Source& source) { return type_text(source.variable(name).type); });
}

std::vector<std::string> AnyFile::dimensions(const std::string& name) const {
  return state().query("File::dimensions", in_quotes(name), [&](const Source& source) {
    return names_of(source.dimensions(source.variable(name)));
  });
}

Index AnyFile::steps(const std::string& name) const {
  return state().query("File::steps", in_quotes(name), [&](const Source& source) -> Index {
    if (!source.contains(name)) return 0;
    const Variable series = source.variable(name);
    if (series.shape.empty()) fail("{} has no axes, so it is no time series; use read", series.label);
    if (series.dataset) return series.netcdf ? series.dataset->shape[0] : series.shape[0];
    return series.entry.has_records ? state().classic.next_record(name, series.shape[0]) : series.shape[0];
  });
}

std::vector<std::string> AnyFile::attributes(const std::string& object) const {
  return state().query("File::attributes", in_quotes(object),
                       [&](const Source& source) { return source.attributes(object).names(); });
}

void AnyFile::read(const std::string& name, const AnyArray& into, const ReadOptions& options) const {
  state().run("read", array_text(name, into) + options_text(options), [&] {
    state().require_same_ranks(into);
    state()
        .find([&](const Source& source) { return Reading(source.variable(name), into.type(), options); })
        .fill(into);
  });
}

AnyArray AnyFile::read_new(const std::string& name, CellType type, Allocator allocator,
                           const ReadOptions& options) const {
  return state().run(
      "read", fmt::format("{} as {}{}", in_quotes(name), to_string(type), options_text(options)), [&] {
        const Reading reading =
            state().find([&](const Source& source) { return Reading(source.variable(name), type, options); });
        const Grid grid(comm(), reading.shape(), options.grid);
        require_memory(in_quotes(name).c_str(), grid, type, 1);
        AnyArray x;
        collectively(comm(), [&] { x = AnyArray(grid, type, allocator); });
        reading.fill(x);
        return x;
      });
}

void AnyFile::write(const std::string& name, const AnyArray& x) {
  state().write("File::write", name, x, false);
}

void AnyFile::append(const std::string& name, const AnyArray& x) {
  state().write("File::append", name, x, true);
}

void AnyFile::truncate(const std::string& name, Index steps) {
  state().run("File::truncate", fmt::format("{} to {} steps", in_quotes(name), steps),
              [&] { truncate_series(state().hdf5_output("shorten a series"), name, steps); });
}

void AnyFile::set_dimensions(const std::string& name, const std::vector<std::string>& coordinates) {
  state().run("File::set_dimensions", fmt::format("{} to {}", in_quotes(name), list_text(coordinates)),
              [&] { attach_dimensions(state().hdf5_output("change dimensions"), name, coordinates); });
}

void AnyFile::remove(const std::string& name) {
  state().run("File::remove", in_quotes(name),
              [&] { remove_object(state().hdf5_output("remove a variable"), name); });
}

void AnyFile::commit() {
  state().run("File::commit", "", [&] { state().commit(); });
}

std::filesystem::path AnyFile::temporary_path() const { return state().temporary_path(); }

void AnyFile::remove_leftovers(const std::filesystem::path& path) { AtomicFile::remove_leftovers(path); }

std::vector<std::string> AnyFile::read_texts(const std::string& object, const std::string& name,
                                             Count count) const {
  return state().read_attribute(object, name, count == Count::one,
                                [](const Attribute& a) { return a.texts(); });
}

std::vector<std::byte> AnyFile::read_numbers(const std::string& object, const std::string& name, Count count,
                                             CellType type) const {
  return state().read_attribute(object, name, count == Count::one,
                                [&](const Attribute& a) { return a.numbers(type); });
}

void AnyFile::write_texts(const std::string& object, const std::string& name, Count count,
                          const std::vector<std::string>& texts) {
  const Extents shape(count == Count::one ? 0 : 1, static_cast<Index>(texts.size()));
  state().write_attribute(object, name, [&] {
    for (const std::string& text : texts) require_no_null(text);
    // Files in HDF5's oldest format have room for longer text only as a string of variable length.
    constexpr std::size_t longest_text = 60000;
    return count == Count::one && texts[0].size() <= longest_text ? Attribute::of_text(name, texts[0])
                                                                  : Attribute::of_strings(name, shape, texts);
  });
}

void AnyFile::write_numbers(const std::string& object, const std::string& name, Count count, CellType type,
                            const std::vector<std::byte>& numbers) {
  const Extents shape(count == Count::one ? 0 : 1, static_cast<Index>(numbers.size() / type.size));
  state().write_attribute(object, name,
                          [&] { return Attribute(name, stored_type(type), shape, numbers.data()); });
}

}  // namespace selvage::detail
