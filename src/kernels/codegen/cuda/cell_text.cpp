#include "kernels/codegen/cuda/cell_text.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "base/cell_types.hpp"
#include "kernels/codegen/statements.hpp"

namespace selvage::detail::codegen {

namespace {

/// What an edge or a mirror does past one side, as in `AxisMap`. A negated wrap is a seam, so no sweep has
/// one.
struct WallImage {
  std::string source;
  std::string is_negated;

  WallImage(const TypedWall& wall, Index n, int side, const std::string& index) {
    using Kind = Wall::Kind;
    if (wall.kind == Kind::edge || wall.kind == Kind::constant ||
        (n == 1 && (wall.kind == Kind::reflect || !wall.negated))) {
      source = std::to_string(side == 0 ? 0 : n - 1);
      is_negated = "true";
      return;
    }
    // With reflect, the cell on a mirror ends the image before it.
    const Index length = wall.kind == Kind::reflect ? n - 1 : n;
    const Index start = side == 1 ? n - length : 0;
    const std::string within = fmt::format("wrapped<I>({}, {})", plus(index, -start), length);
    is_negated = fmt::format("is_odd_image<I>({}, {})", plus(index, -start), length);
    source = fmt::format("({} ? {} - {} : {})", is_negated, n - 1 - start, within, plus(within, start));
  }
};

std::string is_past(const std::string& index, int side, Index n) {
  return side == 0 ? index + " < 0" : fmt::format("{} >= {}", index, n);
}

}  // namespace

std::string cuda_type(CellType type) {
  return type.kind == CellType::Kind::complex ? fmt::format("c{}", 8 * type.size) : stored_type(type);
}

std::string cuda_literal(CellType type, const std::byte* cell) {
  if (type.kind == CellType::Kind::complex) {
    return fmt::format("({}{{{}, {}}})", cuda_type(type), cuda_literal(part_of(type), cell),
                       cuda_literal(part_of(type), cell + type.size / 2));
  }
  std::uint64_t word = 0;
  std::memcpy(&word, cell, type.size);
  return fmt::format("cell_of<{}>({:#x}ULL)", cuda_type(type), word);
}

std::string chain_text(const Chain& chain, const std::vector<std::string>& arguments,
                       const std::string& result) {
  const Statements code(chain);
  std::vector<std::string> expressions(code.list.size());
  std::ranges::transform(code.list, expressions.begin(), &Statement::expression);
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const std::vector<int>& parts = code.parts[k];
    expressions[parts.front()] = arguments[k];
    if (parts.size() == 1) continue;
    expressions[parts[0]] += ".re";
    expressions[parts[1]] = arguments[k] + ".im";
  }
  std::string text;
  for (std::size_t t = 0; t < expressions.size(); ++t)
    text += fmt::format("const {} t{} = {};\n", code.list[t].type, t, expressions[t]);
  return text + fmt::format("{} = {{t{}}};\n", result, fmt::join(code.parts[chain.results.back()], ", t"));
}

std::string operator_text(Operator code, CellType type) {
  const Chain chain{{{type}, {type}}, {{.code = code, .type = type, .terms = {0, 1, -1}}}, {2}};
  return fmt::format("[]({0} p, {0} q) {{\n{0} r;\n{1}return r;\n}}", cuda_type(type),
                     chain_text(chain, {"p", "q"}, "r"));
}

std::string plus(const std::string& index, Index amount) {
  return amount == 0 ? index : fmt::format("{} {} {}", index, amount > 0 ? '+' : '-', std::abs(amount));
}

std::string all_of(const std::vector<std::string>& conditions) {
  return conditions.empty() ? "true" : fmt::format("{}", fmt::join(conditions, " && "));
}

std::string mapped_index(const Tables& tables, const BodyValue& value, int axis, const std::string& index,
                         std::array<bool, 2> crosses) {
  const AxisBoundary& boundary = value.boundaries[axis];
  if (boundary.period > 0) return fmt::format("wrapped<I>({}, {})", index, boundary.period);
  std::string text;
  for (const int side : {0, 1}) {
    if (!crosses[side] || !boundary.has_wall()) continue;
    text += fmt::format("{} ? {} : ", is_past(index, side, value.shape[axis]),
                        WallImage(tables[boundary.wall(side)], value.shape[axis], side, index).source);
  }
  return text + index;
}

std::string wall_effects(const Tables& tables, const BodyValue& value, int axis, const std::string& index,
                         std::array<bool, 2> crosses, const std::string& cell) {
  std::string text;
  for (const int side : {0, 1}) {
    if (!crosses[side] || !value.boundaries[axis].has_wall()) continue;
    const TypedWall& wall = tables[value.boundaries[axis].wall(side)];
    const std::string past = is_past(index, side, value.shape[axis]);
    if (wall.kind == Wall::Kind::constant) {
      text += fmt::format("if ({}) {} = {};\n", past, cell, cuda_literal(value.type, wall.cell.data()));
    } else if (wall.negated) {
      text += fmt::format("if ({0} && {1}) {2} = negated({2});\n", past,
                          WallImage(wall, value.shape[axis], side, index).is_negated, cell);
    }
  }
  return text;
}

}  // namespace selvage::detail::codegen
