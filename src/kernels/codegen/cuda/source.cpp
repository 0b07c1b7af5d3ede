#include "kernels/codegen/cuda/source.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "base/thresholds.hpp"
#include "geometry/box_set.hpp"
#include "kernels/codegen/cuda/cell_text.hpp"
#include "kernels/codegen/cuda/totals_text.hpp"

namespace selvage::detail::codegen {

namespace {

using Kind = Parameter::Kind;
using Texts = std::vector<std::string>;

/// Whether all indices of the sweep, and twice them, fit in 32 bits.
bool has_narrow_indices(const Sweep& sweep, const ThreadMapping& mapping) {
  Index most = 0;
  for (const LevelId id : sweep.levels.ids()) {
    const BodyValue& value = *sweep.levels[id].value;
    const Box& needs = mapping.levels[id].needs;
    for (int a = 0; a < value.shape.axes(); ++a)
      most = std::max({most, value.shape[a], value.boundaries[a].period, sweep.body->shape[a], -needs.lo[a],
                       needs.hi[a]});
  }
  return most < thresholds.narrow_index;
}

std::string indented(const std::string& text) {
  std::istringstream lines(text);
  std::string result;
  std::size_t depth = 0;
  for (std::string line; std::getline(lines, line);) {
    depth -= line.starts_with('}') ? 1 : 0;
    result += std::string(2 * depth, ' ') + line + "\n";
    depth += line.ends_with('{') ? 1 : 0;
  }
  return result;
}

/// Writes the body of the interior's kernel, or of the rim's. In it, `x<axis>` is a thread's position, and
/// `c<column>_<age>` and `v<level>_<age>` are its cells.
class KernelWriter {
 public:
  KernelWriter(const Graph& graph, const Sweep& sweep, const BlockShape& block, const SweepSource& source,
               Parameters& parameters, const TotalsText& totals, bool is_rim)
      : graph_(graph),
        tables_(*graph.tables),
        sweep_(sweep),
        block_(block),
        mapping_(block.mapping),
        source_(source),
        parameter_(parameters),
        totals_(totals),
        is_rim_(is_rim),
        axes_(sweep.body->shape.axes()) {}

  std::string write() {
    for (std::size_t c = 0; c < mapping_.columns.size(); ++c) {
      const Column& column = mapping_.columns[c];
      if (is_loaded_late(column)) continue;
      add_ring(fmt::format("c{}", c), sweep_.levels[column.level].value->type, column.ages);
      add_load(column, fmt::format("c{}_0", c));
    }
    for (std::size_t i = 0; i < sweep_.invocations.size(); ++i) add_invocation(i);
    std::string text = tile_text() + totals_.opening + opening_;
    if (!mapping_.streams) return text + body_ + totals_.closing;
    const int unrolled = is_rim_ || block_.operators > 200 ? 1 : block_.operators > 20 ? 2 : 4;
    text += fmt::format("u32 turn = 0;\n#pragma unroll {}\nfor (I x0 = {}; x0 < hi0; ++x0, ++turn) {{\n",
                        unrolled, plus("lo0", mapping_.halo.lo[0]));
    return text + body_ + ageing_ + (mapping_.shared_bytes > 0 ? "__syncthreads();\n}\n" : "}\n") +
           totals_.closing;
  }

 private:
  /// Finds the block's tile, and the thread's position. Threads that only fill a warp repeat others.
  [[nodiscard]] std::string tile_text() const {
    std::string text = fmt::format("typedef {} I;\nu32 tile = blockIdx.x;\nint box = 0;\n",
                                   has_narrow_indices(sweep_, mapping_) ? "i32" : "i64");
    if (is_rim_ && axes_ > 0) text += "while (tile >= a.boxes[box][0]) tile -= (u32)a.boxes[box++][0];\n";
    text += fmt::format("const int thread = threadIdx.x;\nconst bool is_active = thread < {};\n",
                        product(block_.threads));
    for (Index a = axes_ - 1, stride = 1; a >= 0; stride *= block_.threads[a--]) {
      const bool is_streamed = a < mapping_.first_lateral();
      text += fmt::format(
          "const I lo{0} = (I)a.boxes[box][{1}] + (I)(tile % (u32)a.boxes[box][{3}]) * {4};\n"
          "const I hi{0} = clamped<I>(lo{0} + {4}, lo{0}, (I)a.boxes[box][{2}]);\ntile /= "
          "(u32)a.boxes[box][{3}];\n",
          a, 2 + 3 * a, 3 + 3 * a, 4 + 3 * a,
          is_streamed ? "(I)a.boxes[box][1]" : std::to_string(block_.tile[a]));
      if (is_streamed) continue;
      text += fmt::format("const I x{} = {} + (I)(threadIdx.x / {} % {});\n", a,
                          plus(fmt::format("lo{}", a), mapping_.halo.lo[a]), stride, block_.threads[a]);
    }
    return text;
  }

  /// The indices of the cell at `at` from the thread, or of one further on.
  [[nodiscard]] Texts indices_at(const Point& at, const Point& further = {}) const {
    Texts indices;
    for (int a = 0; a < axes_; ++a)
      indices.push_back(
          fmt::format("({})", plus(fmt::format("x{}", a), at[a] + (further.empty() ? 0 : further[a]))));
    return indices;
  }

  [[nodiscard]] std::string address_of(const std::string& base, StoreId store, const Texts& cell) {
    const Store& stored = graph_.stores[store];
    const bool is_dense = stored.is_dense && stored.repeated == 0 && stored.role != Store::Role::view;
    // Stores with the same strides share their parameters, and so the sums that are made of those.
    const StoreId first =
        is_dense ? dense_.try_emplace({stored.grid, stored.type.size}, store).first->second : store;
    std::string offset;
    // The streamed axis comes last, so that the rest is computed once.
    for (int a = axes_ - 1; a >= 0; --a) {
      offset += fmt::format("(i64){} * {} + ", cell[a],
                            is_dense && a + 1 == axes_ ? std::to_string(stored.type.size)
                                                       : parameter_(Kind::stride, index_of(first), a));
    }
    return fmt::format("{} + ({}0)", base, offset);
  }

  /// Declares the cells of a ring, and has each take the place of the next older one after a plane.
  void add_ring(const std::string& name, CellType type, Index ages) {
    body_ += fmt::format("{} {}_0 = {{}};\n", cuda_type(type), name);
    for (Index age = ages; age > 0; --age) {
      opening_ += fmt::format("{} {}_{} = {{}};\n", cuda_type(type), name, age);
      ageing_ += fmt::format("{0}_{1} = {0}_{2};\n", name, age, age - 1);
    }
  }

  [[nodiscard]] bool is_written_in_place(StoreId store) const {
    return sweep_.body->root_of(store) != nullptr && std::ranges::count(source_.twinned, store) == 0;
  }

  /// Whether it is loaded where it is read, and not at the start of a plane.
  [[nodiscard]] bool is_loaded_late(const Column& column) const {
    return column.is_occasional && !is_written_in_place(sweep_.levels[column.level].value->store);
  }

  void add_load(const Column& column, const std::string& cell) {
    const BodyValue& value = *sweep_.levels[column.level].value;

    const Texts indices = indices_at(column.at);
    const int grid = index_of(graph_.stores[value.store].grid);
    Texts mapped = indices;
    Texts is_own;
    std::string walls;
    body_ += "{\n";
    for (int a = 0; a < axes_; ++a) {
      if (is_rim_) {
        mapped[a] = fmt::format("j{}", a);
        body_ +=
            fmt::format("const I j{} = {};\n", a, mapped_index(tables_, value, a, indices[a], {true, true}));
        walls += wall_effects(tables_, value, a, indices[a], {true, true}, cell);
      }
      if (is_rim_ || column.is_occasional || sweep_.body->is_thin(value, a))
        is_own.push_back(between(mapped[a], parameter_(Kind::lo, grid, a), parameter_(Kind::hi, grid, a)));
    }

    const std::string base =
        in_step(graph_, sweep_, value.store, 0, parameter_(Kind::cells, index_of(value.store)));
    const std::string type = cuda_type(value.type);
    body_ += fmt::format("if ({}) {} = {}((const {}*)({}));\n", all_of(is_own), cell,
                         is_written_in_place(value.store) ? "*" : "fetch", type,
                         address_of(base, value.store, mapped));
    if (is_rim_ && axes_ > 0 && tables_[sweep_.body->grid].ranks() > 1) {
      body_ +=
          fmt::format("else if (const char* at = in_patches((const i64*){}, {})) {} = *(const {}*)at;\n",
                      parameter_(Kind::patches, index_of(column.level)), fmt::join(mapped, ", "), cell, type);
    }
    body_ += walls + "}\n";
  }

  /// A constant is a part of the text, since it then takes no register.
  std::string scalar_text(StoreId store, Index step) {
    const Store& stored = graph_.stores[store];
    if (stored.role == Store::Role::constant && stored.cells->size() == stored.type.size)
      return cuda_literal(stored.type, stored.cells->data());
    const std::string address =
        in_step(graph_, sweep_, store, step, parameter_(Kind::first_cell, index_of(store)));
    const auto [entry, is_new] = scalars_.try_emplace(address, fmt::format("s{}", scalars_.size()));
    if (is_new)
      opening_ += fmt::format("const {0} {1} = *(const {0}*)({2});\n", cuda_type(stored.type), entry->second,
                              address);
    return entry->second;
  }

  /// A thread's cell of a level in shared memory, of that age, or the cell of a thread further on.
  [[nodiscard]] std::string shared_cell(LevelId level, const std::string& age,
                                        const std::string& further) const {
    const LevelPlace& place = mapping_.levels[level];
    const std::string plane = mapping_.streams ? fmt::format("(int)((turn + {0} - {1}) % {0}) * {2} + ",
                                                             place.planes, age, block_.size)
                                               : "";
    return fmt::format("SHARED({}, {})[{}thread{}]", cuda_type(sweep_.levels[level].value->type),
                       block_.sums_bytes + block_.margin_bytes + place.shared_offset * block_.size, plane,
                       further);
  }

  /// Returns the text for an argument, after any statements that it needs.
  std::string argument_text(std::size_t i, std::size_t s) {
    const Invocation& invocation = sweep_.invocations[i];
    const auto& [level, offsets] = invocation.sources[s];
    if (level == LevelId::none)
      return scalar_text(sweep_.body->scalars[invocation.kernel->arguments[s].scalar], invocation.step);
    const CellRead& read = mapping_.reads[i][s];
    const Index age = mapping_.streams ? -read.away[0] : 0;
    const BodyValue& value = *sweep_.levels[level].value;
    std::string name = fmt::format("r{}", s);
    if (read.column >= 0) {
      if (!is_loaded_late(mapping_.columns[read.column])) return fmt::format("c{}_{}", read.column, age);
      body_ += fmt::format("{} {} = {{}};\n", cuda_type(value.type), name);
      add_load(mapping_.columns[read.column], name);
      return name;
    }

    const Texts indices = indices_at(mapping_.levels[level].at, read.away);
    std::string further;
    std::string aged = std::to_string(age);
    for (Index a = axes_ - 1, stride = 1; a >= 0; stride *= block_.threads[a--]) {
      // The clamp keeps threads whose cells are not needed within the block.
      const bool turns = is_rim_ && read.turned.extent(a) > 1;
      const std::string away =
          turns ? fmt::format("(int)({})",
                              plus(fmt::format("clamped<I>(({}) - {}, {}, {})",
                                               mapped_index(tables_, value, static_cast<int>(a), indices[a],
                                                            read.crosses[a]),
                                               indices[a], read.turned.lo[a], read.turned.hi[a] - 1),
                                   read.away[a]))
                : std::to_string(read.away[a]);
      if (a >= mapping_.first_lateral() && away != "0") further += fmt::format(" + {} * {}", away, stride);
      if (a >= mapping_.first_lateral() || !turns) continue;
      aged = name + "_age";
      body_ += fmt::format("const int {} = -{};\n", aged, away);
    }
    std::string cell =
        read.is_shared ? shared_cell(level, aged, further) : fmt::format("v{}_{}", index_of(level), age);
    if (!read.is_shared && aged != std::to_string(age)) {
      for (Index other = age - read.turned.hi[0] + 1; other <= age - read.turned.lo[0]; ++other)
        cell = other == age
                   ? cell
                   : fmt::format("{} == {} ? v{}_{} : {}", aged, other, index_of(level), other, cell);
    }
    body_ += fmt::format("{} {} = {};\n", cuda_type(value.type), name, cell);
    for (int a = 0; a < axes_ && is_rim_; ++a)
      body_ += wall_effects(tables_, value, a, indices[a], read.crosses[a], name);
    return name;
  }

  /// The cell that a thread's cell of a level is an image of.
  [[nodiscard]] Texts location_of(LevelId level) const {
    Texts indices = indices_at(mapping_.levels[level].at);
    for (int a = 0; a < axes_ && is_rim_; ++a)
      indices[a] = mapped_index(tables_, *sweep_.levels[level].value, a, indices[a], {false, false});
    return indices;
  }

  /// Whether a thread's cell of a root is one that its tile and its rank write.
  std::string owns(const Writing& writing) {
    const Root& root = sweep_.body->roots[writing.root];
    const Point& at = mapping_.levels[writing.level].at;
    const Texts cell = indices_at(at);
    const Texts in_grid = indices_at(at, root.origin);
    // Roots with the same cells share their parameters.
    const auto is_alike = [&](const Root& other) {
      return other.grid == root.grid && other.demand == root.demand && other.repeated == root.repeated;
    };
    const auto first =
        static_cast<int>(std::ranges::find_if(sweep_.body->roots, is_alike) - sweep_.body->roots.begin());
    Texts conditions = {"is_active"};
    for (int a = axes_ - 1; a >= 0; --a) {
      conditions.push_back(between(in_grid[a], fmt::format("lo{}", a), fmt::format("hi{}", a)));
      conditions.push_back(
          between(cell[a], parameter_(Kind::root_lo, first, a), parameter_(Kind::root_hi, first, a)));
    }
    return all_of(conditions);
  }

  /// Runs `action` for each site of the thread's cell, whose cell of a bundle is `bundled`. A thread that
  /// streams looks again only when it reaches the next site of its column.
  void add_sites(const Invocation& invocation, const std::string& action) {
    const LevelId level = invocation.results.front();
    const BodyValue& value = *sweep_.levels[level].value;
    const Texts cell = location_of(level);
    const Index planes = axes_ > 0 ? value.shape[0] : 1;
    Texts is_inside;
    std::string column = "0LL";
    for (int a = 1; a < axes_; ++a) {
      is_inside.push_back(between(cell[a], 0, value.shape[a]));
      column = fmt::format("({} * {} + {})", column, value.shape[a], cell[a]);
    }
    const std::string next = fmt::format("next{}", index_of(level));
    if (mapping_.streams) opening_ += fmt::format("I {} = {};\n", next, plus("lo0", mapping_.halo.lo[0]));
    body_ += fmt::format(
        "if ({0}) {{\nconst i64 plane = {1};\ni64 gap = 1 << 20;\nif ({2}) {{\n"
        "const i64 column = {3} * {5}, key = column + clamped<i64>(plane, 0, {4});\n"
        "const Site* site = first_site((const Site*){6}, {7}, key);\nfor (; plane >= 0 && site->key == key; "
        "++site) {{\n"
        "{8}& bundled = *({8}*)(site->cell + {9} * site->step_bytes);\n{10}}}\n",
        mapping_.streams ? "x0 >= " + next : "true", axes_ > 0 ? cell[0] : "0", all_of(is_inside), column,
        planes, planes + 1,
        parameter_(Kind::sites, static_cast<int>(invocation.kernel - sweep_.body->kernels.data())),
        invocation.kernel->sites->list.size(), cuda_type(value.type), invocation.step + 1, action);
    if (mapping_.streams) {
      body_ += fmt::format("if (site->key < column + {}) gap = site->key - column - plane;\n", planes);
      if (is_rim_ && value.boundaries[0].period > 0)
        body_ += fmt::format("else gap = {} - plane;\n", value.boundaries[0].period);
    }
    body_ += mapping_.streams ? fmt::format("}}\n{} = x0 + (I)clamped<i64>(gap, 1, 1 << 20);\n}}\n", next)
                              : "}\n}\n";
  }

  void add_computation(std::size_t i, const std::string& result) {
    const Invocation& invocation = sweep_.invocations[i];
    const Kernel& kernel = *invocation.kernel;
    const BodyValue& value = *sweep_.levels[invocation.results.front()].value;
    if (kernel.window) {
      const std::string base = argument_text(i, kernel.arity());
      body_ += fmt::format("{} = {};\n", result, base);
    }
    if (kernel.kind == Kernel::Kind::scatter) {
      return add_sites(invocation, kernel.adds ? fmt::format("{0} = {1}({0}, bundled);\n", result,
                                                             operator_text(Operator::add, value.type))
                                               : result + " = bundled;\n");
    }
    const Texts cell = location_of(invocation.results.front());
    const Box box = kernel.window.value_or(box_of(value.shape));
    Texts is_inside;
    for (int a = 0; a < axes_; ++a) {
      if ((partial_axes(sweep_, invocation) >> a & 1U) != 0)
        is_inside.push_back(between(cell[a], box.lo[a], box.hi[a]));
    }
    body_ += is_inside.empty() ? "{\n" : fmt::format("if ({}) {{\n", all_of(is_inside));
    Texts arguments(kernel.arity());
    for (std::size_t s = 0; s < arguments.size(); ++s) arguments[s] = argument_text(i, s);
    body_ += kernel.kind == Kernel::Kind::copy ? fmt::format("{} = {};\n", result, arguments.front())
                                               : chain_text(kernel.chain, arguments, result);
    body_ += "}\n";
  }

  void add_invocation(std::size_t i) {
    const Invocation& invocation = sweep_.invocations[i];
    const LevelId level = invocation.results.front();
    const CellType type = sweep_.levels[level].value->type;
    const auto writing = std::ranges::find(sweep_.writings, level, &Writing::level);
    if (mapping_.waits[i]) body_ += "__syncthreads();\n";
    if (invocation.kernel->kind == Kernel::Kind::partial) {
      body_ += "{\n";
      const std::string cell = argument_text(i, 0);
      const std::string if_owned = fmt::format("if ({}) ", owns(*writing));
      if (invocation.kernel->sites) {
        add_sites(invocation, fmt::format("{}bundled = {};\n", if_owned, cell));
      } else {
        body_ += if_owned + totals_.taking(level, cell);
      }
      body_ += "}\n";
      return;
    }
    const std::string result = fmt::format("v{}_0", index_of(level));
    add_ring(fmt::format("v{}", index_of(level)), type, mapping_.levels[level].ages);
    body_ += "{\n";
    add_computation(i, result);
    body_ += "}\n";
    if (mapping_.levels[level].planes > 0)
      body_ += fmt::format("{} = {};\n", shared_cell(level, "0", ""), result);
    if (writing == sweep_.writings.end()) return;
    const StoreId store = sweep_.body->roots[writing->root].store;
    const std::string base =
        in_step(graph_, sweep_, store, writing->step, parameter_(Kind::new_cells, writing->root));
    body_ += fmt::format("if ({}) *({}*)({}) = {};\n", owns(*writing), cuda_type(type),
                         address_of(base, store, indices_at(mapping_.levels[level].at)), result);
  }

  const Graph& graph_;
  const Tables& tables_;
  const Sweep& sweep_;
  const BlockShape& block_;
  const ThreadMapping& mapping_;
  const SweepSource& source_;
  Parameters& parameter_;
  const TotalsText& totals_;
  bool is_rim_;
  int axes_;
  std::map<std::string, std::string> scalars_;               ///< their names, by address
  std::map<std::pair<GridId, std::size_t>, StoreId> dense_;  ///< the first store of each grid and cell size
  std::string opening_;
  std::string body_;    ///< for one plane
  std::string ageing_;  ///< after each plane
};

/// If one view of a store has to go to the twin, all do, so that the twin can then take the store's place.
std::vector<StoreId> twinned_roots(const Graph& graph, const Sweep& sweep, const ThreadMapping& mapping) {
  std::set<StoreId> owners;
  for (const Root& root : sweep.body->roots) {
    if (!mapping.works_in_place(sweep, root)) owners.insert(graph.owner(root.store));
  }
  std::vector<StoreId> stores;
  for (const Root& root : sweep.body->roots) {
    if (owners.contains(graph.owner(root.store))) stores.push_back(root.store);
  }
  return stores;
}

}  // namespace

SweepSource::SweepSource(const Graph& graph, const Sweep& sweep, const BlockShape& block,
                         std::string kernel_name)
    : name(std::move(kernel_name)),
      has_interior(!sweep.body->shape.empty()),
      twinned(twinned_roots(graph, sweep, block.mapping)) {
  Parameters named;
  const TotalsText partials(graph, sweep, named);
  const auto add = [&](const char* suffix, Index threads, Index resident, const std::string& body) {
    if (body.empty()) return;
    text += indented(fmt::format(
        "extern \"C\" __global__ void __launch_bounds__({0},{4}) {1}_{2}(const {1} a) {{\n{3}}}\n", threads,
        name, suffix, body, resident));
  };
  if (has_interior)
    add("interior", block.size, block.resident,
        KernelWriter(graph, sweep, block, *this, named, partials, false).write());
  add("rim", block.size, std::max<Index>(block.resident / 2, 1),
      KernelWriter(graph, sweep, block, *this, named, partials, true).write());
  add("clear", clearing_threads, 1, partials.clearing);
  add("save", 1, 1, partials.saving);
  text = "\n" + named.declaration(name, sweep.body->shape.axes()) + text;
  parameters = named.in_order();
  clearing_blocks = partials.clearing.empty() ? 0 : std::min<Index>(1 + partials.bundle_bytes / 4096, 1024);
  totals = partials.count;
  totals_words = partials.words;
}

}  // namespace selvage::detail::codegen
