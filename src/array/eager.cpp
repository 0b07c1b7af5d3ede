// Runs the eager operations, on arrays and on fields. Each is planned on its first call, and kept with a
// grid.
#include <algorithm>
#include <cstring>
#include <selvage/array/movement.hpp>

#include "array/borrowed.hpp"
#include "array/call_text.hpp"
#include "array/irregular_copy.hpp"
#include "array/overlap.hpp"
#include "array/recording.hpp"
#include "base/thresholds.hpp"
#include "exchange/collective.hpp"
#include "exchange/device_path.hpp"
#include "geometry/text.hpp"
#include "halo/walls.hpp"
#include "kernels/interpreter/interpreter.hpp"
#include "runtime/executable.hpp"
#include "runtime/survey.hpp"

namespace selvage::detail {

namespace {

/// The plan of one operation. Its stores are the operands, and then the results.
struct EagerPlan {
  std::shared_ptr<const Call> call;
  std::unique_ptr<Executable> executable;
  std::size_t results = 0;
  Bytes* constant = nullptr;  ///< that of the wall which a shift crosses
};

const EagerPlan& plan_of(const GridState::Prepared& prepared) {
  return *static_cast<const EagerPlan*>(prepared.plan.get());
}

/// Lists that are reused, so that a repeated call allocates nothing.
struct Reused {
  std::vector<Index> key;
  std::vector<Borrowed> stores;
  std::vector<std::pair<std::pair<Index, Index>, std::size_t>> ranges;

  static Reused& get() {
    static auto* const lists = new Reused;
    return *lists;
  }
};

/// Whether it is more than one movement or reduction of equal cells. Such an operation runs as sweeps.
bool is_composite(const Movement& movement) { return movement.kind >= Movement::Kind::pad; }

void append_constants(std::vector<Index>& key, const Movement& movement, CellType type, int axes) {
  const std::size_t first = key.size();
  key.resize(first + ceil_div(static_cast<Index>(type.size) * 2 * axes, sizeof(Index)));
  for (int a = 0; a < axes; ++a)
    write_constants(name_of(movement), (*movement.boundaries)[a], a, type,
                    reinterpret_cast<std::byte*>(&key[first]));
}

/// The arguments that only composite operations have.
void append_arguments(std::vector<Index>& key, const Movement& movement, CellType type, int axes) {
  key.insert(key.end(), {movement.swapped ? 1 : 0, static_cast<Index>(movement.type.size),
                         static_cast<Index>(movement.type.kind)});
  for (const Point& point : movement.points != nullptr ? *movement.points : std::span<const Point>()) {
    key.push_back(point.axes());
    key.insert(key.end(), point.begin(), point.end());
  }
  if (movement.widths == nullptr) return;
  for (const Width& width : movement.widths->on_axes(name_of(movement), "widths", axes))
    key.insert(key.end(), {width.below, width.above});
  append_constants(key, movement, type, axes);
}

/// What tells one plan from another among those of a grid.
std::vector<Index>& key_of(const Movement& movement, std::span<const Borrowed> stores, int axes) {
  std::vector<Index>& key = Reused::get().key;
  const CellType type = stores.front().type();
  key.assign({static_cast<Index>(movement.kind), static_cast<Index>(type.size), static_cast<Index>(type.kind),
              movement.axis, movement.amount, movement.left, movement.right,
              static_cast<Index>(movement.code), std::ssize(movement.keep), std::ssize(stores)});
  key.insert(key.end(), movement.keep.begin(), movement.keep.end());
  if (movement.ranges != nullptr) {
    key.push_back(movement.ranges->axes());
    for (const Range& range : *movement.ranges)
      key.insert(key.end(), {range.start, range.end, range.step, range.whole ? 1 : 0});
  }
  if (movement.boundaries != nullptr) {
    movement.boundaries->require_axes(name_of(movement), axes);
    key.push_back(code_of(*movement.boundaries, axes));
    // A shift across seams has its constants in its plan.
    if (SeamRead::is_needed_on_any(*movement.boundaries, axes)) append_constants(key, movement, type, axes);
  }
  if (movement.numbers != nullptr) {
    key.push_back(movement.numbers->axes());
    key.insert(key.end(), movement.numbers->begin(), movement.numbers->end());
  }
  if (movement.grid != nullptr) key.push_back(movement.grid->state().id);
  for (const Borrowed& store : stores) store.append_key(key);
  if (!is_composite(movement)) return key;
  for (const Borrowed& store : stores)
    key.insert(key.end(), {static_cast<Index>(store.type().size), static_cast<Index>(store.type().kind)});
  append_arguments(key, movement, type, axes);
  return key;
}

int axes_of(const Borrowed& x) {
  return x.array() != nullptr ? x.array()->axes()
                              : std::min(FieldReader(*x.field()).cells().extents.axes(), max_axes);
}

/// Records one operation, and plans it.
class EagerPlanner {
 public:
  /// `wanted` settles the shape of a field, as for `array_split`.
  EagerPlanner(const Movement& movement, std::span<const Borrowed> operands, const Shape* wanted = nullptr)
      : movement_(movement), call_(name_of(movement)), source_(operands.front()), wanted_(wanted) {
    if (movement.grid != nullptr) require_same_context(call_, source_.grid(), movement.grid->state());
    graph_.tables->nodes = source_.grid().context->node_map();
    Recorder recorder(graph_, call_);
    std::vector<NodeId> inputs;
    for (const Borrowed& operand : operands)
      inputs.push_back(recorder.input(borrow(operand, inputs.size(), false)));
    results_ = record_in(graph_, movement, inputs);
    if (movement.keep.empty()) return;
    const std::vector<NodeId> all = std::exchange(results_, {});
    for (const Index result : movement.keep) {
      if (result < 0 || result >= std::ssize(all))
        fail("{}: there is no result {} among {}", call_, result, all.size());
      results_.push_back(all[result]);
    }
  }

  /// Where new results lie, or null if that is the operand's grid.
  [[nodiscard]] std::shared_ptr<const Decomposition> home() const {
    if (graph_[results_.front()].grid == graph_.nodes.front().grid) return nullptr;
    return std::make_shared<const Decomposition>(graph_.grid(results_.front()));
  }

  [[nodiscard]] std::size_t results() const { return results_.size(); }

  /// Plans it with results that are new arrays on that grid.
  [[nodiscard]] std::shared_ptr<EagerPlan> into(const Grid& grid) {
    for (const NodeId result : results_)
      graph_.outputs.push_back({result, graph_.borrow(graph_[result].type, grid.state().decomposition)});
    return finish(source_.space());
  }

  /// Plans it with those results. `space` is where their cells lie when it runs.
  [[nodiscard]] std::shared_ptr<EagerPlan> into(std::span<const Borrowed> given, Space space) {
    if (given.size() != results())
      fail("{}: it has {} results, but {} arrays were given for them", call_, results(), given.size());
    for (std::size_t i = 0; i < given.size(); ++i) {
      const StoreId store = borrow(given[i], i, true);
      const Shape& shape = graph_.shape(results_[i]);
      if (graph_.grid(store).shape() != shape) {
        fail("{}: result {} is {}, but the array given for it is {}{}", call_, counted(static_cast<Index>(i)),
             shape_text(shape), shape_text(graph_.grid(store).shape()),
             strides_.empty() ? "" : ", counting the owned cells of all ranks");
      }
      if (wanted_ == nullptr && given[i].space() != space)
        fail("{}: of the source and result {}, only one is on the device", call_,
             counted(static_cast<Index>(i)));
      graph_.outputs.push_back({results_[i], store});
    }
    return finish(space);
  }

 private:
  StoreId borrow(const Borrowed& cells, std::size_t position, bool writing) {
    require_same_context(call_, source_.grid(), cells.grid());
    cells.require_fit(call_, position, writing);
    const StoreId store = graph_.borrow(cells.type(), cells.split(wanted_), cells.array() != nullptr);
    if (cells.field() != nullptr) strides_[store] = cells.strides();
    return store;
  }

  [[nodiscard]] std::shared_ptr<EagerPlan> finish(Space space) const {
    std::uint64_t grids = is_composite(movement_) ? digest_of(graph_) : 0;
    for (const StoreId store : graph_.stores.ids()) grids = graph_.grid(store).digest(grids);
    const auto text = [&] {
      const Decomposition& from = graph_.grid(StoreId{0});
      const Decomposition& to = graph_.grid(graph_.outputs.front().store);
      // In a copy between a field and an array, the field may lie on the host on some ranks alone.
      return fmt::format("{}{}{}",
                         wanted_ != nullptr ? fmt::format("{} cells {} a field", to_string(source_.type()),
                                                          source_.array() != nullptr ? "to" : "from")
                                            : source_.text(),
                         arguments_text(movement_, from.axes()),
                         from == to && wanted_ == nullptr ? "" : ", into " + grid_text(to));
    };
    const std::shared_ptr<const Call> call = Call::with_indices(call_, text, grids);
    Rules rules({.optimize = false});
    rules.set(Rule::reduce_unused_multi_rotate, true);
    rules.set(Rule::reduce_unused_multi_slice, true);
    rules.set(Rule::fuse_shifts, is_composite(movement_));
    rules.set(Rule::fuse_operators, is_composite(movement_));
    std::unique_ptr<Backend> backend =
        is_composite(movement_) ? make_interpreter(own_machine(*source_.grid().context)) : nullptr;
    const ExchangeSetting setting{call_, source_.grid().context, space, wanted_ == nullptr};
    auto plan = std::make_shared<EagerPlan>(
        EagerPlan{call,
                  std::make_unique<Executable>(setting, lower_program(graph_, rules), std::move(backend),
                                               strides_, call->digest),
                  results()});
    const op::Shift* shift = graph_[results_.front()].as<op::Shift>();
    if (shift != nullptr && !is_composite(movement_) && !graph_.tables->constant(shift->wall).empty())
      plan->constant = &graph_.tables->constant(shift->wall);
    return plan;
  }

  const Movement& movement_;
  const char* call_;
  Borrowed source_;
  const Shape* wanted_;
  Graph graph_;
  StoreStrides strides_;
  std::vector<NodeId> results_;
};

/// `stores` are the source and then the results.
void require_one_type(const char* call, std::span<const Borrowed> stores) {
  for (Index i = 1; i < std::ssize(stores); ++i) {
    if (stores[i].type() == stores[0].type()) continue;
    fail("{}: the source holds {}, but result {} holds {}", call, to_string(stores[0].type()), counted(i - 1),
         to_string(stores[i].type()));
  }
}

/// Arrays overlap only if they are one, which is so on every rank.
void require_apart(const char* call, std::span<const Borrowed> stores) {
  auto& ranges = Reused::get().ranges;
  ranges.clear();
  for (const Borrowed& store : stores) {
    const auto handle = store.array() != nullptr
                            ? static_cast<Index>(reinterpret_cast<std::uintptr_t>(&store.array()->storage()))
                            : 0;
    ranges.emplace_back(
        store.array() != nullptr ? std::pair(handle, handle + 1) : address_range(store.cells()),
        ranges.size());
  }
  std::sort(ranges.begin(), ranges.end());
  for (auto a = ranges.begin(); a != ranges.end(); ++a) {
    for (auto b = a + 1; b != ranges.end() && b->first.first < a->first.second; ++b) {
      const auto [earlier, later] = std::minmax(a->second, b->second);
      if (stores[earlier].array() != nullptr) {
        if (earlier == 0)
          fail("{}: the array given for result {} is the operand; give another", call, later - 1);
        fail(
            "{}: one array was given for two results; an Array is a shared handle, so make each from the "
            "grid",
            call);
      }
      if (!overlap(stores[earlier].cells(), stores[later].cells())) continue;
      fail("{}: result {} overlaps {}; each result needs memory of its own", call,
           counted(static_cast<Index>(later) - 1),
           earlier == 0 ? "the source" : fmt::format("result {}", counted(static_cast<Index>(earlier) - 1)));
    }
  }
}

/// Finds or makes the plan for a source and its results. `keeper` is the grid that keeps it.
const EagerPlan& plan_for(const Movement& movement, std::span<const Borrowed> stores, GridState& keeper,
                          Space space, const Shape* wanted = nullptr) {
  require_one_type(name_of(movement), stores);
  const std::vector<Index>& key = key_of(movement, stores, axes_of(stores.front()));
  const GridState::Prepared* known = keeper.prepared.find(key);
  return plan_of(
      known != nullptr
          ? *known
          : keeper.prepared.add(
                key, {EagerPlanner(movement, stores.first(1), wanted).into(stores.subspan(1), space), {}}));
}

/// Collective. `prepare` returns the plan, and leaves its operands and results in `stores`.
template <class Prepare>
void run_eagerly(const Movement& movement, const std::vector<Borrowed>& stores, const Prepare& prepare) {
  const char* const call = name_of(movement);
  const Borrowed source = stores.front();
  Context& context = *source.grid().context;
  context.require_open(call);
  if (kernel_space(context, source.space()) == Space::device) open_device_path(call, context);
  const EagerPlan* plan = nullptr;
  begin_repeatable_call(context, call, [&](Variables& variables) -> const std::shared_ptr<const Call>& {
    plan = &prepare();
    for (std::size_t i = 0; i < stores.size(); ++i)
      plan->executable->bind(static_cast<StoreId>(i), stores[i].data());
    if (plan->constant != nullptr) {
      const Boundary& boundary = (*movement.boundaries)[checked_axis(call, movement.axis, axes_of(source))];
      boundary.wall(movement.amount < 0 ? 0 : 1).value.write(call, source.type(), plan->constant->data());
      variables.add(source.type(), plan->constant->data());
    }
    return plan->call;
  });
  plan->executable->run(0, 1);
}

template <class List>
void run_into_given(const Movement& movement, const Borrowed& x, const List& results) {
  std::vector<Borrowed>& stores = Reused::get().stores = {x};
  for (std::size_t i = 0; i < results.size(); ++i) stores.emplace_back(results[i]);
  run_eagerly(movement, stores, [&]() -> const EagerPlan& {
    const EagerPlan& plan = plan_for(movement, stores, x.grid(), x.space());
    require_apart(name_of(movement), stores);
    return plan;
  });
}

std::vector<AnyArray> run_into_new(const Movement& movement, std::vector<Borrowed> stores) {
  const AnyArray& x = *stores.front().array();
  GridState& source = x.grid().state();
  GridState::Prepared prepared;
  std::vector<AnyArray> results;
  const auto grid_of_results = [&] {
    if (movement.grid != nullptr) return *movement.grid;
    return prepared.home ? source.derived(*prepared.home) : x.grid();
  };
  run_eagerly(movement, stores, [&]() -> const EagerPlan& {
    std::vector<Index>& key = key_of(movement, stores, x.axes());
    key.push_back(-1);  // the results are new
    if (const GridState::Prepared* known = source.prepared.find(key)) {
      prepared = *known;
    } else {
      EagerPlanner planner(movement, stores);
      prepared.home = planner.home();
      require_memory(name_of(movement), grid_of_results(), x.type(), static_cast<Index>(planner.results()));
      prepared.plan = planner.into(grid_of_results());
      if (plan_of(prepared).executable->buffers().bytes() <= thresholds.most_kept_bytes)
        source.prepared.add(key, prepared);
    }
    const Grid grid = grid_of_results();
    results.resize(plan_of(prepared).results);
    for (AnyArray& result : results)
      stores.emplace_back(result = movement.allocator != nullptr
                                       ? AnyArray(grid, movement.type, movement.allocator)
                                       : x.like(grid));
    return plan_of(prepared);
  });
  return results;
}

}  // namespace

std::vector<AnyArray> perform(const Movement& movement, std::span<const AnyArray> operands) {
  require_operands(name_of(movement), operands.size());
  return run_into_new(movement, {operands.begin(), operands.end()});
}

AnyArray scalar_beside(const AnyArray& beside, CellType type, const void* cell) {
  GridState& grid = beside.grid().state();
  AnyArray scalar(grid.derived({grid.decomposition.ranks(), {}}), type);
  scalar.write_on_host([&](std::byte* to) { std::memcpy(to, cell, type.size); });
  return scalar;
}

void run(const Movement& movement, const AnyArray& x, ArrayList results) {
  if (movement.kind != Movement::Kind::copy || results.size() != 1 || !results[0].is(x))
    run_into_given(movement, x, results);
}

void run(const Movement& movement, const Field& x, std::span<const Field> results) {
  run_into_given(movement, x, results);
}

void run_copy(const Field& field, const AnyArray& array, bool to_array) {
  const Movement copy;
  const Borrowed view = field;
  const std::array<Borrowed, 2> stores = {to_array ? view : array, to_array ? array : view};
  if (!view.grid().decomposition.is_regular())
    return copy_between_any_grids(name_of(copy), stores[0], stores[1]);
  GridState& grid = array.grid().state();
  grid.context->require_open(name_of(copy));
  const EagerPlan* plan = nullptr;
  // A view may be wrong on one rank alone, so the ranks compare every call.
  begin_call(grid.context->comm(), name_of(copy),
             [&] { return (plan = &plan_for(copy, stores, grid, view.space(), &array.shape()))->call; });

  const auto run_with = [&](const std::byte* cells) {
    plan->executable->bind(StoreId{to_array ? 0 : 1}, view.data());
    plan->executable->bind(StoreId{to_array ? 1 : 0}, const_cast<std::byte*>(cells));
    plan->executable->run(0, 1);
  };
  if (view.space() == default_space()) {
    run_with(array.storage().data);
  } else if (to_array) {
    array.write_on_host(run_with);
  } else {
    array.read_on_host(run_with);
  }
}

}  // namespace selvage::detail
