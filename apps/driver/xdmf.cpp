#include "xdmf.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

namespace selvage::driver {

namespace {

std::string xml_escaped(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    escaped += std::string_view("&<>\"").find(c) != std::string_view::npos ? fmt::format("&#{};", int{c})
                                                                           : std::string(1, c);
  }
  return escaped;
}

std::string number_attributes(std::size_t cell_size) {
  return fmt::format(R"(NumberType="{}" Precision="{}")", cell_size > 1 ? "Float" : "UChar", cell_size);
}

/// The coordinates along x, y and z. An axis that the fields lack has one point.
std::string geometry_text(const std::string& file, const Shape& shape) {
  std::string text;
  for (int a = shape.axes() - 1; a >= shape.axes() - 3; --a) {
    text += fmt::format("        <DataItem Dimensions=\"{}\" {} Format=\"{}\">{}</DataItem>\n",
                        a < 0 ? 1 : shape[a], number_attributes(sizeof(double)), a < 0 ? "XML" : "HDF",
                        a < 0 ? "0" : file + ":/" + axis_name(a, shape.axes()));
  }
  return text;
}

}  // namespace

std::string axis_name(int axis, int axes) {
  return axes - axis <= 3 ? std::string(1, "xyz"[axes - 1 - axis]) : fmt::format("axis{}", axis);
}

std::string xdmf_path(const std::string& series) {
  return std::filesystem::path(series).replace_extension(".xdmf");
}

bool suits_xdmf(const std::string& series) {
  const std::string name = std::filesystem::path(series).filename();
  return !name.starts_with(' ') &&
         std::ranges::none_of(name, [](unsigned char c) { return c == ':' || c < ' '; });
}

std::string xdmf_text(const std::string& series, const Shape& shape,
                      const std::vector<std::pair<std::string, std::size_t>>& fields,
                      const std::vector<Index>& steps, double dt) {
  const std::string file = xml_escaped(std::filesystem::path(series).filename());
  const auto repeated = [](const char* item, int count) {
    return fmt::format("{}", fmt::join(std::vector<std::string>(count, item), ""));
  };
  const std::string lengths = fmt::format("{}", fmt::join(shape, " "));
  const std::string points = repeated("1 ", 3 - shape.axes()) + lengths;
  std::string text = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
<Domain>
  <Grid Name="series" GridType="Collection" CollectionType="Temporal">
)";
  for (std::size_t record = 0; record < steps.size(); ++record) {
    text += fmt::format(R"(    <Grid Name="step {}" GridType="Uniform">
      <Time Value="{}"/>
      <Topology TopologyType="3DRectMesh" Dimensions="{}"/>
      <Geometry GeometryType="VXVYVZ">
{}      </Geometry>
)",
                        steps[record], static_cast<double>(steps[record]) * dt, points,
                        geometry_text(file, shape));
    for (const auto& [name, cell_size] : fields) {
      text += fmt::format(R"(      <Attribute Name="{0}" AttributeType="Scalar" Center="Node">
        <DataItem ItemType="HyperSlab" Dimensions="{1}" {2}>
          <DataItem Dimensions="3 {3}" Format="XML">{4}{5}  1{6}  1 {7}</DataItem>
          <DataItem Dimensions="{8} {7}" {2} Format="HDF">{9}:/{0}</DataItem>
        </DataItem>
      </Attribute>
)",
                          xml_escaped(name), points, number_attributes(cell_size), shape.axes() + 1, record,
                          repeated(" 0", shape.axes()), repeated(" 1", shape.axes()), lengths, steps.size(),
                          file);
    }
    text += "    </Grid>\n";
  }
  return text + "  </Grid>\n</Domain>\n</Xdmf>\n";
}

}  // namespace selvage::driver
