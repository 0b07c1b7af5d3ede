#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "exchange/collective.hpp"
#include "io/file/attributes.hpp"
#include "io/file/contents.hpp"
#include "io/file/dimensions.hpp"
#include "io/file/types.hpp"
#include "printing.hpp"

namespace selvage::command {

namespace {

namespace io = detail::io;
using detail::shape_text;
using Kind = detail::CellType::Kind;

constexpr const char* info_notes =
    R"(Axes are listed in the order that --axis, --range and --ranks use, which is
NumPy's. MATLAB shows the same axes in reverse.

Examples:
  selvage info in.nc
  selvage info in.nc /T
  selvage info in.nc --json)";

Json number_json(long double number, detail::CellType type) {
  if (type.kind == Kind::boolean) return number != 0;
  if (type.kind == Kind::signed_integer) return static_cast<std::int64_t>(number);
  if (type.kind == Kind::unsigned_integer) return static_cast<std::uint64_t>(number);
  // JSON has no numbers for these.
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  // The fewest digits that give the same float back.
  if (type.size <= sizeof(float)) return std::stod(fmt::format("{}", static_cast<float>(number)));
  return static_cast<double>(number);
}

Json attribute_json(const io::Attribute& attribute) {
  const detail::CellType type = io::cell_type_in(attribute.type);
  Json values = Json::array();
  if (attribute.is_text()) {
    values = attribute.texts();
  } else if (attribute.is_number() && type.kind != Kind::opaque && type.kind != Kind::complex) {
    for (const long double number : attribute.numbers<long double>())
      values.push_back(number_json(number, type));
  } else {
    return {{"type", io::type_text(attribute.type)}, {"count", attribute.count}};
  }
  return values.size() == 1 ? values.front() : values;
}

Json attributes_json(hid_t object) {
  Json attributes = Json::object();
  for (const std::string& name : io::attribute_names(object)) {
    const io::Attribute attribute(object, name);
    if (!io::has_references(attribute.type)) attributes[name] = attribute_json(attribute);
  }
  return attributes;
}

const char* layout_name(H5D_layout_t layout) {
  switch (layout) {
    case H5D_COMPACT: return "compact";
    case H5D_CHUNKED: return "chunked";
    case H5D_VIRTUAL: return "virtual";
    default: return "contiguous";
  }
}

/// The two forms of what `info` says about a file.
class Description {
 public:
  explicit Description(const io::Input& input) : input_(input) {}

  void add_dataset(const io::Entry& entry, bool with_attributes) {
    const io::Dataset dataset(input_, entry.name);
    const std::vector<std::string> dimensions = finder_.names_of(dataset);
    const bool big_endian = io::is_big_endian(dataset.type);
    const std::vector<std::string> filters = dataset.filters();
    Json& described =
        datasets_.emplace_back(Json{{"name", entry.name},
                                    {"shape", dataset.has_shape ? Json(dataset.shape) : Json()},
                                    {"type", io::type_text(dataset.type)},
                                    {"big_endian", big_endian},
                                    {"dimensions", dimensions},
                                    {"layout", layout_name(dataset.layout)},
                                    {"chunks", dataset.chunk.empty() ? Json() : Json(dataset.chunk)},
                                    {"filters", filters},
                                    {"link", entry.link.empty() ? Json() : Json(entry.link)}});
    if (with_attributes) described["attributes"] = attributes_json(dataset.id);

    std::vector<std::string> remarks;
    if (big_endian) remarks.emplace_back("big-endian");
    if (!dataset.chunk.empty()) remarks.push_back("chunks " + shape_text(dataset.chunk));
    remarks.insert(remarks.end(), filters.begin(), filters.end());
    if (dataset.layout == H5D_VIRTUAL) remarks.emplace_back("virtual");
    if (io::has_attribute(dataset.id, "scale_factor") || io::has_attribute(dataset.id, "add_offset")) {
      remarks.emplace_back("packed");
    }
    if (io::is_bare_dimension(dataset.id)) remarks.emplace_back("a dimension with no coordinates");
    if (!entry.link.empty()) remarks.push_back(fmt::format("a link to {}", entry.link));
    const bool named = std::ranges::count(dimensions, "") < std::ssize(dimensions);
    rows_.push_back({entry.name, dataset.has_shape ? shape_text(dataset.shape) : "null",
                     io::type_text(dataset.type), named ? fmt::format("({})", io::list_text(dimensions)) : "",
                     io::list_text(remarks)});
  }

  void add_unreadable(const io::Entry& entry) {
    unreadable_.push_back({{"name", entry.name}, {"link", entry.link.empty() ? Json() : Json(entry.link)}});
    rows_.push_back(
        {entry.name, "", "", "", entry.link.empty() ? "damaged" : "a broken link to " + entry.link});
  }

  [[nodiscard]] std::string json(const std::string& path) const {
    const Json attributes = attributes_json(io::open_object(input_, "/"));
    return json_text({{"file", path},
                      {"attributes", attributes},
                      {"datasets", datasets_},
                      {"unreadable", unreadable_}}) +
           "\n";
  }

  [[nodiscard]] std::string listing(const std::string& path) const {
    return fmt::format("{}: {}\n{}", io::printable(path),
                       counted(static_cast<Index>(datasets_.size()), "dataset"), table_text(rows_));
  }

  /// For a description of one dataset, with its attributes.
  [[nodiscard]] std::string details() const {
    std::string text = table_text(rows_).substr(2);
    for (const auto& [name, value] : datasets_.front()["attributes"].items()) {
      text += fmt::format("  {} = {}\n", io::printable(name), json_text(value));
    }
    return text;
  }

 private:
  const io::Input& input_;
  io::Dimensions finder_;
  Json datasets_ = Json::array();
  Json unreadable_ = Json::array();
  std::vector<Row> rows_;
};

std::string describe(const io::Input& input, const Arguments& arguments) {
  const bool json = arguments.has("--json");
  const bool one = arguments.has("DATASET");
  const std::string wanted = one ? io::full_name(arguments.text("DATASET")) : "";
  Description description(input);
  if (one) {
    description.add_dataset({wanted, H5I_DATASET, io::link_text(input.file, wanted)}, true);
  } else {
    for (const io::Entry& entry : io::entries_of(input)) {
      if (entry.kind == H5I_DATASET) description.add_dataset(entry, json);
      if (entry.kind == H5I_BADID) description.add_unreadable(entry);
    }
  }
  if (json) return description.json(arguments.text("FILE"));
  return one ? description.details() : description.listing(arguments.text("FILE"));
}

void info(const Arguments& arguments) {
  std::string text;
  detail::collectively(MPI_COMM_WORLD, [&] {
    if (world_rank() != 0) return;
    const io::Input input = io::open_input(arguments.text("FILE"));
    text = io::attempt("read " + input.label, [&] { return describe(input, arguments); });
  });
  print(text);
}

}  // namespace

Command info_command() {
  const std::vector<Option> options = {
      {"FILE", "", "An HDF5, netCDF-4 or MATLAB 7.3 file", Option::Use::required},
      {"DATASET", "", "Show only this dataset, with its attributes"},
      {"--json", "", "Print one JSON object, with all attributes"},
  };
  return {"info", "List the datasets of a file, with their shapes, types and dimensions", options, info_notes,
          info};
}

}  // namespace selvage::command
