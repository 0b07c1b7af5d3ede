#include "io/series/xdmf.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

namespace selvage::detail::io {

namespace {

constexpr int mesh_axes = 3;

std::string xml_escaped(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    escaped += std::string_view("&<>\"").find(c) != std::string_view::npos ? fmt::format("&#{};", int{c})
                                                                           : std::string(1, c);
  }
  return escaped;
}

/// It is empty for a type that XDMF lacks.
std::string number_attributes(CellType type) {
  using Kind = CellType::Kind;
  const bool is_unsigned = type.kind == Kind::unsigned_integer && type.size < sizeof(std::uint64_t);
  if (type.kind != Kind::floating && type.kind != Kind::signed_integer && !is_unsigned) return {};
  const char* const name = type.kind == Kind::floating ? "Float"
                           : type.size == 1            ? "Char"
                           : type.size == 2            ? "Short"
                                                       : "Int";
  return fmt::format(R"(NumberType="{}{}" Precision="{}")", is_unsigned ? "U" : "", name, type.size);
}

/// The coordinates along x, y and z. An axis that the mesh lacks has one point, and one without coordinates
/// counts its cells.
std::string geometry_text(const std::string& file, const SeriesDescription& description) {
  const std::vector<std::string>& mesh = description.mesh();
  std::string text;
  for (Index a = std::ssize(mesh) - 1; a >= std::ssize(mesh) - mesh_axes; --a) {
    const SeriesDescription::Axis axis = a < 0 ? SeriesDescription::Axis{"", 1} : *description.axis(mesh[a]);
    std::vector<Index> indices(axis.coordinates.empty() ? axis.length : 0);
    std::iota(indices.begin(), indices.end(), 0);
    text += fmt::format(
        "        <DataItem Dimensions=\"{}\" {} Format=\"{}\">{}</DataItem>\n", axis.length,
        number_attributes(cell_type_of<double>()), indices.empty() ? "HDF" : "XML",
        indices.empty() ? file + ":/" + xml_escaped(axis.name) : fmt::format("{}", fmt::join(indices, " ")));
  }
  return text;
}

/// Its length is fixed, so that a record can change the count in place.
std::string head_text(std::size_t records) {
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE Xdmf [<!ENTITY records {:<22}>]>
<Xdmf Version="2.0">
<Domain>
  <Grid Name="series" GridType="Collection" CollectionType="Temporal">
)",
                     fmt::format("\"{}\"", records));
}

std::string record_text(const std::string& file, const SeriesDescription& description, const Extents& shape,
                        std::size_t record, double time) {
  const auto repeated = [](const char* item, std::size_t count) {
    return fmt::format("{}", fmt::join(std::vector<std::string>(count, item), ""));
  };
  const std::string lengths = fmt::format("{}", fmt::join(shape, " "));
  const std::string points = repeated("1 ", mesh_axes - shape.size()) + lengths;
  std::string text = fmt::format(R"(    <Grid Name="record {}" GridType="Uniform">
      <Time Value="{}"/>
      <Topology TopologyType="3DRectMesh" Dimensions="{}"/>
      <Geometry GeometryType="VXVYVZ">
{}      </Geometry>
)",
                                 record, time, points, geometry_text(file, description));
  for (const SeriesDescription::Member& member : description.members()) {
    const std::string numbers = number_attributes(member.type);
    if (numbers.empty() || member.dimensions != description.mesh()) continue;
    text += fmt::format(R"(      <Attribute Name="{0}" AttributeType="Scalar" Center="Node">
        <DataItem ItemType="HyperSlab" Dimensions="{1}" {2}>
          <DataItem Dimensions="3 {3}" Format="XML">{4}{5}  1{6}  1 {7}</DataItem>
          <DataItem Dimensions="&records; {7}" {2} Format="HDF">{8}:/{0}</DataItem>
        </DataItem>
      </Attribute>
)",
                        xml_escaped(member.name), points, numbers, shape.size() + 1, record,
                        repeated(" 0", shape.size()), repeated(" 1", shape.size()), lengths, file);
  }
  return text + "    </Grid>\n";
}

}  // namespace

std::string xdmf_path_of(const std::string& series) {
  std::filesystem::path path = series;
  const std::string name = path.filename();
  for (std::size_t at = 0, length = 0; at < name.size(); at += length) {
    length = utf8_length(std::string_view(name).substr(at));
    if (length == 0) fail("XDMF cannot name a file whose name is not UTF-8");
    if (name[at] == ':' || static_cast<unsigned char>(name[at]) < ' ' || name[0] == ' ')
      fail("XDMF cannot name a file with a colon, a control character or a space in front");
  }
  if (path.extension() == ".xdmf") fail("a series whose name ends in .xdmf would be its own XDMF file");
  return path.replace_extension(".xdmf");
}

XdmfFile::XdmfFile(const std::string& series, AtomicFile::Existing existing)
    : series_name_(xml_escaped(std::filesystem::path(series).filename())),
      file_(MPI_COMM_SELF, xdmf_path_of(series), in_quotes(xdmf_path_of(series)), existing, {}) {}

void XdmfFile::publish(const SeriesDescription& description, const std::vector<double>& times) {
  Extents shape;
  for (const std::string& name : description.mesh()) shape.push_back(description.axis(name)->length);
  if (shape.empty() || shape.size() > mesh_axes || std::ranges::min(shape) < 0) return;

  const std::string head = head_text(times.size());
  const bool has_twin = std::exchange(has_begun_, true) && file_.reopen(true);
  Extent extent = has_twin ? twin_ : Extent{0, head.size()};
  std::string text;
  for (; extent.records < times.size(); ++extent.records)
    text += record_text(series_name_, description, shape, extent.records, times[extent.records]);
  const std::uint64_t start = std::exchange(extent.end, extent.end + text.size());
  text += "  </Grid>\n</Domain>\n</Xdmf>\n";
  file_.write(0, std::as_bytes(std::span(head)));
  file_.write(start, std::as_bytes(std::span(text)));
  file_.publish(true);
  twin_ = std::exchange(published_, extent);
}

}  // namespace selvage::detail::io
