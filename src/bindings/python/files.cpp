// Files, series and checkpoints, on untyped arrays.
#include <selvage/io/any_file.hpp>
#include <selvage/io/checkpoint.hpp>
#include <selvage/io/series.hpp>

#include "bindings/python/borrowing.hpp"
#include "bindings/python/conversions.hpp"

namespace selvage::detail::python {

#if SELVAGE_WITH_HDF5

namespace {

using Text = const std::string&;
using Texts = const std::vector<std::string>&;

/// Opens up the calls for attributes of any type.
class OpenFile : public AnyFile {
 public:
  using AnyFile::AnyFile;

  [[nodiscard]] std::vector<std::string> texts(Text object, Text name) const {
    return read_texts(object, name, Count::list);
  }

  [[nodiscard]] py::bytes numbers(Text object, Text name, CellType type) const {
    std::vector<std::byte> cells;
    {
      const InLibrary call;
      cells = read_numbers(object, name, Count::list, type);
    }
    return {reinterpret_cast<const char*>(cells.data()), cells.size()};
  }

  void set_texts(Text object, Text name, bool is_list, Texts values) {
    write_texts(object, name, is_list ? Count::list : Count::one, values);
  }

  void set_numbers(Text object, Text name, bool is_list, CellType type, Text bytes) {
    const auto* const first = reinterpret_cast<const std::byte*>(bytes.data());
    write_numbers(object, name, is_list ? Count::list : Count::one, type, {first, first + bytes.size()});
  }
};

void bind_file(py::module_& module) {
  py::class_<OpenFile>(module, "File")
      .def(py::init([](Comm comm, Text path, Text mode) {
        const int chosen = choice_of("File", "mode", mode, {"read_only", "create", "update", "replace"});
        const InLibrary call;
        return std::make_unique<OpenFile>(comm.handle, path, static_cast<AnyFile::Mode>(chosen));
      }))
      .def("datasets", &OpenFile::datasets, Unlocked())
      .def("contains", &OpenFile::contains, Unlocked())
      .def("shape", &OpenFile::shape, Unlocked())
      .def("cell_type", &OpenFile::cell_type, Unlocked())
      .def("dimensions", &OpenFile::dimensions, Unlocked())
      .def("steps", &OpenFile::steps, Unlocked())
      .def("attributes", &OpenFile::attributes, Unlocked())
      .def(
          "read",
          [](const OpenFile& file, Text name, const AnyArray& into, bool unpack, std::optional<Index> step,
             bool default_fill) {
            file.read(name, into, {.unpack = unpack, .step = step, .default_fill = default_fill});
          },
          Unlocked())
      .def("write", &OpenFile::write, Unlocked())
      .def("append", &OpenFile::append, Unlocked())
      .def("truncate", &OpenFile::truncate, Unlocked())
      .def("set_dimensions", &OpenFile::set_dimensions, Unlocked())
      .def("remove", &OpenFile::remove, Unlocked())
      .def("commit", &OpenFile::commit, Unlocked())
      .def("texts", &OpenFile::texts, Unlocked())
      .def("numbers", &OpenFile::numbers)
      .def("set_texts", &OpenFile::set_texts, Unlocked())
      .def("set_numbers", &OpenFile::set_numbers, Unlocked());
}

void bind_series(py::module_& module) {
  py::class_<Series>(module, "Series")
      .def(py::init([](Comm comm, Text path, Texts dimensions,
                       const std::vector<std::vector<double>>& coordinates, Texts units, Text time_units,
                       std::optional<double> resume, bool replace, bool xdmf) {
        const InLibrary call;
        return std::make_unique<Series>(
            comm.handle, path,
            SeriesOptions{dimensions, coordinates, units, time_units, resume, replace, xdmf});
      }))
      .def(
          "add",
          [](Series& series, Text name, std::variant<const AnyArray*, const HeldField*> cells, Text units,
             Text long_name, Texts dimensions) {
            const VariableOptions options{units, long_name, dimensions};
            if (cells.index() == 0) return series.add(name, *std::get<0>(cells), options);
            series.add(name, std::get<1>(cells)->field, options);
          },
          Unlocked())
      .def("set_coordinates", &Series::set_coordinates, Unlocked())
      .def("set_attribute", &Series::set_attribute, Unlocked())
      .def("write", &Series::write, Unlocked())
      .def("close", &Series::close, Unlocked())
      .def("times", &Series::times);
}

void bind_checkpoint(py::module_& module) {
  py::class_<Checkpoint>(module, "Checkpoint")
      .def(py::init([](Comm comm) { return Checkpoint(comm.handle); }))
      .def("add", &Checkpoint::add)
      .def("require", &Checkpoint::require<Datum>)
      .def("set", &Checkpoint::set<Datum>)
      .def("contains", &Checkpoint::contains)
      .def("integer", &Checkpoint::get<std::int64_t>)
      .def("real", &Checkpoint::get<double>)
      .def("text", &Checkpoint::get<std::string>)
      .def(
          "save", [](const Checkpoint& checkpoint, Text path) { checkpoint.save(path); }, Unlocked())
      .def("load", [](Checkpoint& checkpoint, Text path) { checkpoint.load(path); }, Unlocked());
  module.def("checksum", &checksum, Unlocked());
}

}  // namespace

#endif

void bind_files(py::module_& module) {
  module.attr("has_files") = SELVAGE_WITH_HDF5 != 0;
#if SELVAGE_WITH_HDF5
  bind_file(module);
  bind_series(module);
  bind_checkpoint(module);
#endif
}

}  // namespace selvage::detail::python
