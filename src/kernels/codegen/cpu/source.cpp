#include "kernels/codegen/cpu/source.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/cell_types.hpp"
#include "base/text.hpp"
#include "kernels/codegen/statements.hpp"

namespace selvage::detail::codegen {

namespace {

constexpr std::string_view heading = R"(/* Kernels that Selvage generated for one plan. */
#if defined(__clang__)
#define VECTOR(lanes) PRAGMA(clang loop vectorize(assume_safety) vectorize_width(lanes) interleave(disable) unroll(disable))
#else
#define VECTOR(lanes) PRAGMA(GCC ivdep) PRAGMA(GCC unroll 1)
#if defined(__AVX512F__)
#pragma GCC target("prefer-vector-width=512")
#endif
#endif
#define PRAGMA(text) _Pragma(#text)
#define INLINE static inline __attribute__((always_inline))

)";

constexpr std::string_view functions = R"(
/* A sum that may not be exact notes a doubt. The loop is then run again one cell at a time, and calls the library. */
f64 (*exact_sum)(const f64* terms, int count, int bytes);
#define SUM(largest, is_unsure, sum, bytes, count, ...) (doubt |= is_unsure, \
  is_serial && is_unsure ? exact_sum((const f64[]){__VA_ARGS__}, count, bytes) : HAS_NAN(largest) ? __builtin_nan("") : sum)

#define EXACT(name) __builtin_##name
#define MATH_1(name) __attribute__((const)) f64 name(f64); __attribute__((const)) f32 name##f(f32);
#define MATH_2(name) __attribute__((const)) f64 name(f64, f64); __attribute__((const)) f32 name##f(f32, f32);
)";

static_assert(offsetof(Stream, row_stride) == 16 && sizeof(Stream) == 88 && offsetof(Prefetch, cells) == 32,
              "the text below mirrors these");

constexpr std::string_view loops = R"(
struct stream { char* const* planes; i64 offset, row_stride, unused[8]; };
struct prefetch { const char* const* runs; int count; i64 offset, bytes, cells; };
#define PLANE(k) (s[k].planes[plane] + s[k].offset)
#define NEXT_ROW(k) p##k = (void*)((char*)p##k + s[k].row_stride)
#define EACH for (i64 i = at; i < at + n; ++i)
#define SERIAL PRAGMA(GCC unroll 1) EACH if (({ __asm__ volatile(""); 1; }))

/* A row is done in runs of whole vectors. The first and the last overlap their neighbours, so that no cell is left
   for a scalar loop and the stores of the rest are aligned. Between runs it asks for memory that is needed soon.
   A kernel that works in place cannot do a cell twice, and leaves the end of the row to a scalar loop. */
#define FOR_RUNS(lanes, longest, unaligned) \
  const i64 most = ahead.count > 0 && ahead.cells < longest ? (ahead.cells > lanes ? ahead.cells : lanes) : longest; \
  i64 skew = whole < 6 * lanes ? 0 : unaligned; \
  for (i64 at = 0, n = skew > 0 ? lanes : whole; \
       n > 0 && (n = (n < most ? n : most) & -lanes, n + lanes > most ? ask(&ahead) : 1); \
       at = skew > 0 ? skew : at + n, skew = 0, n = whole - at, at = n < lanes ? whole - lanes : at, n = n > 0 && n < lanes ? lanes : n)

INLINE int ask(struct prefetch* ahead) {
  for (int run = 0; run < ahead->count; ++run) {
    for (i64 at = 0; at < ahead->bytes; at += 64) __builtin_prefetch(ahead->runs[run] + ahead->offset + at, 0, 2);
  }
  ahead->offset += ahead->bytes;
  return 1;
}
)";

/// The cells in one run of a kernel that has several loops.
constexpr int buffered_cells = 128;

/// Writes the function for one chain. Its statements are spread over a few loops, with buffers between them,
/// so that what cannot be vectorised does not hold up the rest:
/// - Loop 0 widens bools, since bytes beside doubles would make the compiler unroll eight times.
/// - Odd loops are vectorised, and the even ones after 0 are serial.
/// - The last loop narrows bools, and interleaves complex cells. Within one loop, g++ 12 would fuse a complex
/// product.
class FunctionWriter {
 public:
  FunctionWriter(const Kernel& kernel, bool in_place)
      : in_place_(in_place),
        kernel_(kernel),
        chain_(kernel.chain),
        code_(chain_),
        loop_of_(code_.list.size(), -1) {
    for (const Chain::Argument& argument : chain_.arguments) {
      if (!argument.is_scalar) note_size(argument.type);
    }
    for (const Chain::Instruction& instruction : chain_.instructions) note_size(instruction.type);
    narrowest_ = std::min(narrowest_, widest_);
    for (std::size_t a = 0; a < chain_.arguments.size(); ++a) add_argument(a);
    for (int t = 0; t < std::ssize(code_.list); ++t) assign_loop(t);
    const int last = std::max(std::ranges::max(loop_of_), 1) / 2 * 2 + 3;
    for (std::size_t r = 0; r < chain_.results.size(); ++r) add_result(r, last);
    for (int t = 0; t < std::ssize(code_.list); ++t) write(t);
  }

  [[nodiscard]] bool works_in_place() const { return in_place_ && loops_.size() == 1 && !has_doubts(); }

  [[nodiscard]] std::string text() const {
    const std::size_t lanes = 64 / narrowest_;
    const auto all_loops = [&](bool may_vectorise) {
      std::string text;
      for (const auto& [number, loop] : loops_) {
        const bool is_serial = !may_vectorise || (number > 0 && number % 2 == 0);
        text += fmt::format("      {} {{\n{}      }}\n",
                            is_serial ? "SERIAL" : fmt::format("VECTOR({}) EACH", 64 / widest_),
                            loop.text + loop.stores);
      }
      return text;
    };
    return fmt::format(
        R"((const struct stream* s, i64 first, i64 past, i64 rows, i64 cells, const struct prefetch* given) {{
  typedef u{flag} flag;
  struct prefetch ahead = *given;
  const int is_serial = 1;
  u64 doubt = 0;
{preamble}  for (i64 plane = first; plane < past; ++plane) {{
{pointers}   for (i64 row = 0; row < rows; ++row{next_row}) {{
    const i64 whole = {whole};
    FOR_RUNS({lanes}, {longest}, {skew}) {{
{vector}    }}
    if (whole < cells) {{
      const i64 at = whole, n = cells - whole;
{serial}    }}
   }}
  }}
}}
)",
        fmt::arg("flag", 8 * widest_), fmt::arg("preamble", preamble_), fmt::arg("pointers", pointers_),
        fmt::arg("next_row", next_row_), fmt::arg("lanes", lanes), fmt::arg("serial", all_loops(false)),
        fmt::arg("vector", !has_doubts() ? all_loops(true)
                                         : fmt::format("      doubt = 0;\n      {{ const int is_serial = "
                                                       "0;\n{}      }}\n      if (doubt) {{\n{}      }}\n",
                                                       all_loops(true), all_loops(false))),
        fmt::arg("longest",
                 buffered_.empty() && !has_doubts() ? "(1LL << 60)" : std::to_string(buffered_cells)),
        fmt::arg("whole", works_in_place() ? fmt::format("cells & -{}", lanes)
                                           : fmt::format("cells < {} ? 0 : cells", lanes)),
        fmt::arg("skew", works_in_place() ? "0"
                                          : fmt::format("-(u64)p{} / {} % {}", chain_.arguments.size(),
                                                        type_of(chain_.results.front()).size, lanes)));
  }

 private:
  struct Loop {
    std::string text;
    std::string stores;  ///< that wait for all loads
    std::set<int> known;
  };

  [[nodiscard]] bool has_doubts() const { return std::ranges::any_of(code_.list, &Statement::has_doubts); }
  [[nodiscard]] CellType type_of(int term) const {
    return chain_.instructions[term - chain_.arguments.size()].type;
  }
  [[nodiscard]] bool is_widened(CellType type) const {
    return type.kind == CellType::Kind::boolean && widest_ > 1;
  }

  void note_size(CellType type) {
    widest_ = std::max(widest_, part_of(type).size);
    if (type.kind != CellType::Kind::boolean) narrowest_ = std::min(narrowest_, part_of(type).size);
  }

  /// The text for one part of the cell `i + shift` of a stream.
  static std::string cell_of(std::size_t stream, Index shift, std::size_t part, std::size_t parts) {
    const std::string index =
        shift == 0 ? "i" : fmt::format("i {} {}", shift < 0 ? '-' : '+', std::abs(shift));
    return parts == 1 ? fmt::format("p{}[{}]", stream, index)
                      : fmt::format("p{}[2 * ({}) + {}]", stream, index, part);
  }

  void add_pointer(std::size_t stream, CellType type) {
    pointers_ += fmt::format("   {0}* p{1} = ({0}*)PLANE({1});\n", stored_type(type), stream);
    next_row_ += fmt::format(", NEXT_ROW({})", stream);
  }

  /// Arguments that lie in one row of one value share a pointer.
  void add_argument(std::size_t a) {
    const auto& [type, is_scalar] = chain_.arguments[a];
    const Point& start = kernel_.arguments[a].offsets.start;
    const auto same_row = [&](const Argument& other) {
      return other.value == kernel_.arguments[a].value &&
             std::equal(start.begin(), start.end() - 1, other.offsets.start.begin());
    };
    const std::size_t stream =
        is_scalar ? a : std::ranges::find_if(kernel_.arguments, same_row) - kernel_.arguments.begin();
    if (!is_scalar && stream == a) add_pointer(a, type);
    const std::vector<int>& parts = code_.parts[a];
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const int last = start.axes() - 1;
      code_.list[parts[part]].expression =
          is_scalar ? fmt::format("((const {}*)(s[{}].planes[first] + s[{}].offset))[{}]", stored_type(type),
                                  a, a, part)
                    : cell_of(stream, start[last] - kernel_.arguments[stream].offsets.start[last], part,
                              parts.size());
      if (!is_scalar && is_widened(type)) loop_of_[parts[part]] = 0;
    }
  }

  /// Scalars and plain loads belong to no loop.
  void assign_loop(int t) {
    const Statement& statement = code_.list[t];
    if (statement.is_scalar || statement.operands.empty()) return;
    int loop = 1;
    for (const int operand : statement.operands) loop = std::max(loop, loop_of_[operand]);
    loop_of_[t] = loop + (statement.is_serial != (loop % 2 == 0) ? 1 : 0);
  }

  void add_result(std::size_t r, int last) {
    const std::size_t stream = chain_.arguments.size() + r;
    const CellType type = type_of(chain_.results[r]);
    const std::vector<int>& parts = code_.parts[chain_.results[r]];
    add_pointer(stream, type);
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const int loop = is_widened(type) || parts.size() > 1 ? last : std::max(loop_of_[parts[part]], 1);
      stores_.insert({parts[part], {loop, cell_of(stream, 0, part, parts.size())}});
    }
  }

  /// Makes a statement's value known in a loop, by a load or from the loop that computed it.
  void require(int t, int number) {
    const Statement& statement = code_.list[t];
    if (statement.is_scalar || !loops_[number].known.insert(t).second) return;
    if (loop_of_[t] >= 0 && buffered_.insert(t).second) {
      preamble_ +=
          fmt::format("  {} b{}[{}] __attribute__((aligned(64)));\n", statement.type, t, buffered_cells);
      loops_[loop_of_[t]].text += fmt::format("        b{0}[i - at] = t{0};\n", t);
    }
    loops_[number].text +=
        fmt::format("        const {} t{} = {};\n", statement.type, t,
                    loop_of_[t] >= 0 ? fmt::format("b{}[i - at]", t) : statement.expression);
  }

  void write(int t) {
    const Statement& statement = code_.list[t];
    const std::string line = fmt::format("const {} t{} = {};\n", statement.type, t, statement.expression);
    if (statement.is_scalar) preamble_ += "  " + line;
    if (const int number = loop_of_[t]; number >= 0) {
      for (const int operand : statement.operands) require(operand, number);
      loops_[number].known.insert(t);
      loops_[number].text += "        " + line;
    }
    for (auto [store, past] = stores_.equal_range(t); store != past; ++store) {
      const auto& [number, cell] = store->second;
      require(t, number);
      (in_place_ ? loops_[number].stores : loops_[number].text) +=
          fmt::format("        {} = t{};\n", cell, t);
    }
  }

  bool in_place_;
  const Kernel& kernel_;
  const Chain& chain_;
  Statements code_;
  std::size_t widest_ = 1;
  std::size_t narrowest_ = 8;
  std::vector<int> loop_of_;
  std::multimap<int, std::pair<int, std::string>> stores_;  ///< by statement: the loop, and the cell
  std::map<int, Loop> loops_;
  std::set<int> buffered_;
  std::string preamble_;
  std::string pointers_;
  std::string next_row_;
};

}  // namespace

std::string cpu_prelude() {
  std::string text = fmt::format("{}{}{}", heading, arithmetic_prelude(), functions);
  for (const OperatorInfo& info : operator_table) {
    if (info.kind == OperatorInfo::Kind::transcendental)
      text += fmt::format("MATH_{}({}) ", info.arity, info.name);
  }
  return fmt::format("{}\n{}", text, loops);
}

FunctionText function_for(const Kernel& kernel, bool in_place) {
  const FunctionWriter writer(kernel, in_place);
  return {writer.text(), writer.works_in_place()};
}

}  // namespace selvage::detail::codegen
