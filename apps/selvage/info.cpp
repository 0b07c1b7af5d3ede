#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "exchange/collective.hpp"
#include "io/file/source.hpp"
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

Json attributes_json(const io::Attributes& all) {
  Json attributes = Json::object();
  for (const std::string& name : all.names()) {
    const io::Attribute attribute = all.at(name);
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
  explicit Description(const io::Source& file) : file_(file) {}

  void add_dataset(const io::Entry& entry, bool with_attributes) {
    const io::Variable variable = file_.variable(entry.name);
    const io::Dataset* const dataset = variable.dataset.get();
    const std::vector<std::string> dimensions = io::names_of(file_.dimensions(variable));
    const bool big_endian = io::is_big_endian(variable.type);
    const bool has_shape = dataset == nullptr || dataset->has_shape;
    const H5D_layout_t layout = dataset != nullptr ? dataset->layout : H5D_CONTIGUOUS;
    const std::vector<std::string> filters =
        dataset != nullptr ? dataset->filters() : std::vector<std::string>();
    Json& described =
        datasets_.emplace_back(Json{{"name", entry.name},
                                    {"shape", has_shape ? Json(variable.shape) : Json()},
                                    {"type", io::type_text(variable.type)},
                                    {"big_endian", big_endian},
                                    {"dimensions", dimensions},
                                    {"layout", layout_name(layout)},
                                    {"chunks", variable.chunk().empty() ? Json() : Json(variable.chunk())},
                                    {"filters", filters},
                                    {"link", entry.link.empty() ? Json() : Json(entry.link)}});
    if (with_attributes) described["attributes"] = attributes_json(variable.attributes);

    std::vector<std::string> remarks;
    if (big_endian) remarks.emplace_back("big-endian");
    if (!variable.chunk().empty()) remarks.push_back("chunks " + shape_text(variable.chunk()));
    remarks.insert(remarks.end(), filters.begin(), filters.end());
    if (layout == H5D_VIRTUAL) remarks.emplace_back("virtual");
    if (variable.attributes.find("scale_factor") || variable.attributes.find("add_offset")) {
      remarks.emplace_back("packed");
    }
    if (!variable.refusal.empty()) remarks.emplace_back("needs netCDF-C");
    if (!entry.link.empty()) remarks.push_back(fmt::format("a link to {}", entry.link));
    const bool named = std::ranges::count(dimensions, "") < std::ssize(dimensions);
    rows_.push_back({entry.name, has_shape ? shape_text(variable.shape) : "null",
                     io::type_text(variable.type),
                     named ? fmt::format("({})", io::list_text(dimensions)) : "", io::list_text(remarks)});
  }

  void add_unreadable(const io::Entry& entry) {
    unreadable_.push_back({{"name", entry.name}, {"link", entry.link.empty() ? Json() : Json(entry.link)}});
    rows_.push_back(
        {entry.name, "", "", "", entry.link.empty() ? "damaged" : "a broken link to " + entry.link});
  }

  [[nodiscard]] std::string json(const std::string& path) const {
    const Json attributes = attributes_json(file_.attributes("/"));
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
  const io::Source& file_;
  Json datasets_ = Json::array();
  Json unreadable_ = Json::array();
  std::vector<Row> rows_;
};

std::string describe(const io::Source& file, const Arguments& arguments) {
  const bool json = arguments.has("--json");
  const bool one = arguments.has("DATASET");
  const std::string wanted = one ? io::full_name(arguments.text("DATASET")) : "";
  Description description(file);
  if (one) {
    description.add_dataset({wanted, H5I_DATASET, file.link(wanted)}, true);
  } else {
    for (const io::Entry& entry : file.entries()) {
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
    const io::Source file(arguments.text("FILE"));
    text = io::attempt("read " + file.label(), [&] { return describe(file, arguments); });
  });
  print(text);
}

}  // namespace

Command info_command() {
  const std::vector<Option> options = {
      {"FILE", "", "An HDF5, netCDF or MATLAB 7.3 file", Option::Use::required},
      {"DATASET", "", "Show only this dataset, with its attributes"},
      {"--json", "", "Print one JSON object, with all attributes"},
  };
  return {"info", "List the datasets of a file, with their shapes, types and dimensions", options, info_notes,
          info};
}

}  // namespace selvage::command
