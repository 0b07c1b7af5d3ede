#include "kernels/codegen/cuda/parameters.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace selvage::detail::codegen {

std::string Parameters::operator()(Parameter::Kind kind, int id, int axis) {
  const bool is_address = kind <= Parameter::Kind::totals;
  std::vector<Parameter>& list = is_address ? addresses_ : numbers_;
  const auto number = std::ranges::find(list, Parameter{kind, id, axis}) - list.begin();
  if (number == std::ssize(list)) list.push_back({kind, id, axis});
  return fmt::format("a.{}[{}]", is_address ? 'p' : 'n', number);
}

std::string Parameters::declaration(const std::string& name, int axes) const {
  return fmt::format("struct {} {{ char* p[{}]; i64 n[{}]; i64 boxes[{}][{}]; }};\n", name, addresses_.size(),
                     numbers_.size(), most_boxes(axes), box_words(axes));
}

std::vector<Parameter> Parameters::in_order() const {
  std::vector<Parameter> all = addresses_;
  all.insert(all.end(), numbers_.begin(), numbers_.end());
  return all;
}

Index site_key(const Shape& shape, const Point& cell) {
  if (shape.empty()) return 0;
  Index column = 0;
  for (int a = 1; a < shape.axes(); ++a) column = column * shape[a] + cell[a];
  return column * (shape[0] + 1) + cell[0];
}

}  // namespace selvage::detail::codegen
