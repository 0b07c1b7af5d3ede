#include "kernels/codegen/statements.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/cell_types.hpp"
#include "base/text.hpp"

namespace selvage::detail::codegen {

namespace {

using Kind = CellType::Kind;

// In the patterns below, {0}, {1} and {2} are the operands. {T} is the result's type, {U} an unsigned type
// that is at least as wide as an int, and {N} the result's bits.

std::string integer_pattern(Operator code, bool is_signed) {
  using enum Operator;
  switch (code) {
    case add: return "({U}){0} + ({U}){1}";
    case subtract: return "({U}){0} - ({U}){1}";
    case multiply: return "({U}){0} * ({U}){1}";
    case divide:
      return is_signed ? "{1} == 0 ? 0 : {1} == -1 ? ({T})-({U}){0} : {0} / {1}" : "{1} == 0 ? 0 : {0} / {1}";
    case remainder: return is_signed ? "{1} == 0 || {1} == -1 ? 0 : {0} % {1}" : "{1} == 0 ? 0 : {0} % {1}";
    case minimum: return "{0} < {1} ? {0} : {1}";
    case maximum: return "{0} < {1} ? {1} : {0}";
    case negate: return "-({U}){0}";
    case abs: return is_signed ? "{0} < 0 ? ({T})-({U}){0} : {0}" : "{0}";
    case bit_and: return "{0} & {1}";
    case bit_or: return "{0} | {1}";
    case bit_xor: return "{0} ^ {1}";
    case shift_left: return "({U}){1} < {N} ? ({U}){0} << {1} : 0";
    case shift_right:
      return is_signed ? "{0} >> (({U}){1} < {N} ? {1} : {N} - 1)" : "{1} < {N} ? {0} >> {1} : 0";
    default: fail("no integer code is generated for {}", info_of(code).name);
  }
}

std::string floating_pattern(Operator code, bool is_single) {
  const OperatorInfo& info = info_of(code);
  const std::string_view name = info.name;
  if (name.starts_with("operator"))
    return fmt::format(fmt::runtime(info.arity == 1 ? "{}{{0}}" : "{{0}} {} {{1}}"), name.substr(8));
  if (code == Operator::minimum || code == Operator::maximum)
    return fmt::format("{}_{{T}}({{0}}, {{1}})", name);
  // The compiler may inline the exact functions. The others must be the C library's own, as in the
  // interpreter.
  const std::string function =
      fmt::format("{}{}", code == Operator::abs ? "fabs" : name, is_single ? "f" : "");
  return (info.kind == OperatorInfo::Kind::transcendental ? function : "EXACT(" + function + ")") +
         (info.arity == 1 ? "({0})" : "({0}, {1})");
}

std::string cast_pattern(CellType from, CellType to) {
  if (to.kind == Kind::boolean) return "{0} != 0";
  if (from.kind != Kind::floating || to.kind == Kind::floating) return "{0}";
  const bool is_signed = to.kind == Kind::signed_integer;
  const std::uint64_t highest = ~std::uint64_t{0} >> (64 - 8 * to.size + (is_signed ? 1 : 0));
  return fmt::format("{{0}} <= ({0}){1} ? {1} : {{0}} >= ({0}){2} ? {2} : {{0}} != {{0}} ? 0 : ({{T}}){{0}}",
                     stored_type(from), is_signed ? fmt::format("(-{}LL - 1)", highest) : "0",
                     fmt::format("{}{}", highest, is_signed ? "LL" : "ULL"));
}

std::string pattern_of(Operator code, CellType operand, CellType result) {
  if (code == Operator::select) return "{0} ? {1} : {2}";
  if (code == Operator::cast) return cast_pattern(operand, result);
  if (is_comparison(code) || operand.kind == Kind::floating)
    return floating_pattern(code, operand.size == sizeof(float));
  return integer_pattern(code, operand.kind == Kind::signed_integer);
}

std::string register_type(CellType type) { return type.kind == Kind::boolean ? "flag" : stored_type(type); }

struct StatementWriter {
  std::vector<Statement>& list;

  int append(CellType type, const std::string& pattern, const std::vector<int>& operands,
             bool is_serial = false) {
    std::array<std::string, 3> names;
    std::ranges::transform(operands, names.begin(), [](int number) { return fmt::format("t{}", number); });
    list.push_back(
        {register_type(type),
         fmt::format(fmt::runtime(pattern), names[0], names[1], names[2], fmt::arg("T", register_type(type)),
                     fmt::arg("U", type.size > 4 ? "u64" : "u32"), fmt::arg("N", 8 * type.size)),
         operands, std::ranges::all_of(operands, [&](int number) { return list[number].is_scalar; }),
         is_serial});
    return static_cast<int>(list.size()) - 1;
  }

  int add_real(Operator code, CellType operand, CellType result, const std::vector<int>& operands) {
    const bool divides =
        operand.kind != Kind::floating && (code == Operator::divide || code == Operator::remainder);
    return append(
        result, pattern_of(code, operand, result), operands,
        divides || code == Operator::round || info_of(code).kind == OperatorInfo::Kind::transcendental);
  }

  /// The sum of floating terms, rounded once. Each is added to a much larger number, which takes its leading
  /// bits exactly, and the rests are added apart. That is exact too, unless their sizes lie far apart.
  int add_sum(CellType type, const std::vector<int>& terms) {
    constexpr CellType bits = cell_type_of<std::uint64_t>();
    constexpr CellType wide = cell_type_of<double>();
    int largest = append(bits, "0", {});
    int least = append(bits, "-1", {});
    int signs = least;
    for (const int term : terms) {
      largest = append(bits, "larger({0}, size_of({1}))", {largest, term});
      least = append(bits, "smaller({0}, size_of({1}) - 1)", {least, term});
      signs = append(bits, "{0} & bits_of({1})", {signs, term});
    }
    const int start = append(wide, "number_of(({0} & 0x7FF0000000000000) + 0x0078000000000000)", {largest});
    int high = start;
    int low = append(wide, "0", {});
    for (const int term : terms) {
      const int next = append(wide, "{0} + {1}", {high, term});
      low = append(wide, "{0} + {1}", {low, append(wide, "{0} - ({1} - {2})", {term, next, high})});
      high = next;
    }
    const int sum = append(wide, "number_of(bits_of({0} + {1}) | ({2} & 1ULL << 63))",
                           {append(wide, "{0} - {1}", {high, start}), low, signs});
    const int is_unsure = append(bits, type == wide ? "UNSURE({0}, {1}, 0)" : "UNSURE({0}, {1}, {2} != 0)",
                                 {largest, least, low});
    const int result = append(type,
                              fmt::format("SUM({{0}}, {{1}}, {{2}}, {}, {}, t{})", type.size, terms.size(),
                                          fmt::join(terms, ", t")),
                              {largest, is_unsure, sum});
    list[result].operands.insert(list[result].operands.end(), terms.begin(), terms.end());
    list[result].has_doubts = true;
    return result;
  }

  /// An operator whose operands or result are complex. `in` has the parts of each operand.
  std::vector<int> add_complex(Operator code, CellType operand, CellType result,
                               const std::vector<std::vector<int>>& in) {
    using enum Operator;
    const auto by_part = [&](std::size_t part) {
      std::vector<int> operands;
      operands.reserve(in.size());
      for (const std::vector<int>& parts : in) operands.push_back(parts[std::min(part, parts.size() - 1)]);
      return add_real(code, part_of(operand), part_of(result), operands);
    };
    if (operand.kind != Kind::complex) return {by_part(0), append(part_of(result), "0", {})};
    if (is_comparison(code))
      return {append(result, code == equal ? "{0} & {1}" : "{0} | {1}", {by_part(0), by_part(1)})};
    if (code != multiply && code != divide) return {by_part(0), by_part(1)};
    const auto real = [&](Operator some, int a, int b) {
      return add_real(some, part_of(result), part_of(result), {a, b});
    };
    // `x[i] * y[j]`, plus or minus the product of the other two parts.
    const auto cross = [&](Operator sign, const std::vector<int>& x, int i, const std::vector<int>& y,
                           int j) {
      const int first = real(multiply, x[i], y[j]);
      return real(sign, first, real(multiply, x[1 - i], y[1 - j]));
    };
    if (code == multiply) return {cross(subtract, in[0], 0, in[1], 0), cross(add, in[0], 0, in[1], 1)};
    const int norm = cross(add, in[1], 0, in[1], 0);
    return {real(divide, cross(add, in[0], 0, in[1], 0), norm),
            real(divide, cross(subtract, in[0], 1, in[1], 0), norm)};
  }
};

}  // namespace

std::string_view arithmetic_prelude() {
  return R"(typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
typedef float f32; typedef double f64;

/* A NaN wins, and -0 is below +0. */
#define EXTREME(name, F, U, before, join) INLINE F name(F a, F b) { \
  union { F f; U u; } x = {a}, y = {b}, z; \
  const U ordered = a before b ? x.u : y.u, chosen = a == b ? x.u join y.u : ordered; \
  z.u = a != a ? x.u : chosen; \
  return z.f; }
EXTREME(minimum_f32, f32, u32, <, |) EXTREME(maximum_f32, f32, u32, >, &)
EXTREME(minimum_f64, f64, u64, <, |) EXTREME(maximum_f64, f64, u64, >, &)

INLINE u64 bits_of(f64 x) { union { f64 f; u64 u; } y = {x}; return y.u; }
INLINE f64 number_of(u64 x) { union { u64 u; f64 f; } y = {x}; return y.f; }
INLINE u64 size_of(f64 x) { return bits_of(x) & ~(1ULL << 63); }
INLINE u64 larger(u64 a, u64 b) { return a < b ? b : a; }
INLINE u64 smaller(u64 a, u64 b) { return a < b ? a : b; }

#define HAS_NAN(largest) (largest > 2047ULL << 52)
#define UNSURE(largest, least, rounds_twice) \
  (!HAS_NAN(largest) & ((largest - (least + 1) > 40ULL << 52) | (largest > 2030ULL << 52) | (least < 64ULL << 52) | (rounds_twice)))
)";
}

std::string stored_type(CellType type) {
  type = part_of(type);
  return fmt::format("{}{}",
                     type.kind == Kind::floating         ? 'f'
                     : type.kind == Kind::signed_integer ? 'i'
                                                         : 'u',
                     8 * type.size);
}

Statements::Statements(const Chain& chain) {
  std::vector<CellType> types;
  for (const Chain::Argument& argument : chain.arguments) {
    types.push_back(argument.type);
    parts.emplace_back();
    for (std::size_t at = 0; at < argument.type.size; at += part_of(argument.type).size) {
      parts.back().push_back(static_cast<int>(list.size()));
      list.push_back({.type = register_type(argument.type), .is_scalar = argument.is_scalar});
    }
  }
  StatementWriter writer{list};
  for (const auto& [code, type, terms, addends] : chain.instructions) {
    if (!addends.empty()) {
      std::vector<int> sums;
      for (std::size_t part = 0; part < parts[addends.front()].size(); ++part) {
        std::vector<int> reals(addends.size());
        std::ranges::transform(addends, reals.begin(), [&](int term) { return parts[term][part]; });
        sums.push_back(writer.add_sum(part_of(type), reals));
      }
      types.push_back(type);
      parts.push_back(sums);
      continue;
    }
    const CellType operand = types[terms[code == Operator::select ? 1 : 0]];
    std::vector<std::vector<int>> in;
    std::vector<int> reals;
    for (const int term : std::span(terms).first(info_of(code).arity))
      reals.push_back(in.emplace_back(parts[term]).front());
    types.push_back(type);
    parts.push_back(operand.kind == Kind::complex || type.kind == Kind::complex
                        ? writer.add_complex(code, operand, type, in)
                        : std::vector{writer.add_real(code, operand, type, reals)});
  }
}

}  // namespace selvage::detail::codegen
