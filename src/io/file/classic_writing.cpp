#include "io/file/classic_writing.hpp"

#include <array>

#include "exchange/collective.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

void refuse_classic(const std::string& label, const std::string& change) {
  fail(
      "{} is classic netCDF, in which Selvage cannot {}; write a new file, or convert it with `nccopy -k "
      "nc4`",
      label, change);
}

Index ClassicWriting::next_record(const std::string& name, Index length) const {
  if (first_record_ < 0) return length;
  const auto found = appended_.find(full_name(name));
  return first_record_ + (found == appended_.end() ? 0 : found->second);
}

void ClassicWriting::write(Output& output, const std::string& name, const AnyArray& x, bool appends) {
  Index length = 0;
  on_rank_zero(output.comm(), [&] {
    const Source source = output.source();
    if (!source.holds_variable(name)) refuse_classic(source.label(), "make the variable " + in_quotes(name));
    const Variable variable = source.variable(name);
    if (cell_type_in(variable.type) != x.type()) {
      fail("{} holds {}, but the array holds {}; convert the array", variable.label, type_text(variable.type),
           to_string(x.type()));
    }
    if (appends && !variable.entry.has_records)
      fail("{} has no unlimited dimension; use write", variable.label);
    if (Extents(variable.shape.begin() + (appends ? 1 : 0), variable.shape.end()) != Extents(x.shape())) {
      fail("{} has the shape {}, but the {} is {}", variable.label, shape_text(variable.shape),
           appends ? "step" : "array", shape_text(x.shape()));
    }
    if (appends) length = variable.shape[0];
  });
  Extents origin;
  if (appends) {
    broadcast(output.comm(), 0, &length, sizeof(length));
    if (first_record_ < 0) first_record_ = length;
    origin.resize(x.axes() + 1);
    origin[0] = next_record(name, length);
    ++appended_[full_name(name)];
  }
  output.fill(std::array{Output::Piece{name, x, origin}});
}

void ClassicWriting::write_attribute(Output& output, const std::string& object, const Attribute& attribute) {
  on_rank_zero(output.comm(), [&] {
    const Source source = output.source();
    std::ignore = source.attributes(object);
    const H5T_class_t kind = H5Tget_class(attribute.type);
    const bool is_number =
        (kind == H5T_INTEGER || kind == H5T_FLOAT) && H5Tget_size(attribute.type) <= sizeof(double);
    if (attribute.is_text() ? attribute.count != 1 : !is_number)
      refuse_classic(source.label(), "store a list of strings, a bool, a complex number or a long double");
    if (netcdf_name(attribute.name) != attribute.name)
      fail("netCDF does not allow the name {}; use {}", in_quotes(attribute.name),
           in_quotes(netcdf_name(attribute.name)));
  });
  output.edit_classic([=](Netcdf& file) {
    if (const std::optional<Netcdf::Entry> found = file.find(full_name(object)))
      file.set_attribute(*found, attribute);
  });
}

}  // namespace selvage::detail::io
