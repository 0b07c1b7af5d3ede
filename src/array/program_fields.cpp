#include "array/program_fields.hpp"

#include <algorithm>

#include "array/borrowed.hpp"
#include "array/overlap.hpp"
#include "exchange/collective.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

bool is_output(const Graph& graph, StoreId store) {
  return std::ranges::count(graph.outputs, store, &Output::store) > 0 ||
         std::ranges::count(graph.records, store, &Record::series) > 0;
}

/// For each field, the first that has the same cells on all ranks.
std::map<StoreId, StoreId> first_equals(const ProgramState& program) {
  const Graph& graph = program.graph;
  std::vector<Index> same;
  for (const auto& [store, field] : program.fields) {
    for (auto earlier = program.fields.begin(); earlier->first != store; ++earlier) {
      const Cells a = Borrowed(field).cells();
      const Cells b = Borrowed(earlier->second).cells();
      const bool are_alike =
          a.type == b.type && graph.stores[store].grid == graph.stores[earlier->first].grid;
      same.push_back(
          are_alike && (product(a.extents) == 0 || (a.data == b.data && a.strides == b.strides)) ? 1 : 0);
    }
  }
  all_reduce(program.context->comm(), same, MPI_MIN);
  std::map<StoreId, StoreId> first;
  auto answer = same.begin();
  for (const auto& [store, field] : program.fields) {
    for (auto earlier = program.fields.begin(); earlier->first != store; ++earlier) {
      if (*answer++ != 0 && product(graph.grid(store).shape()) > 0) first.try_emplace(store, earlier->first);
    }
  }
  return first;
}

}  // namespace

void resolve_fields(const char* call, const ProgramState& program, Graph& graph) {
  if (program.fields.empty()) return;
  collectively(program.context->comm(), [&] {
    for (std::size_t position = 0; const auto& [store, field] : program.fields) {
      Borrowed(field).require_fit(call, position, is_output(graph, store));
      if (Borrowed(field).space() != default_space())
        fail("{}: field {} lies in host memory, but plans run on the device; give a view of device memory",
             call, position);
      ++position;
    }
  });
  const std::map<StoreId, StoreId> first = first_equals(program);
  for (Node& node : graph.nodes) {
    if (first.contains(node.store())) node.op = op::Input{first.at(node.store())};
  }
  for (Output& output : graph.outputs)
    output.store = first.contains(output.store) ? first.at(output.store) : output.store;

  collectively(program.context->comm(), [&] {
    std::vector<std::pair<StoreId, Borrowed>> others(program.arrays.begin(), program.arrays.end());
    for (const auto& [store, field] : program.fields) {
      if (first.contains(store)) continue;
      const std::string name = fmt::format("the {} field", shape_text(graph.grid(store).shape()));
      if (std::ranges::count(graph.outputs, store, &Output::store) > 1)
        fail("{}: {} is an output twice; give each output a field of its own", call, name);
      for (const auto& [other, cells] : others) {
        if ((is_output(graph, store) || is_output(graph, other)) &&
            overlap(Borrowed(field).cells(), cells.cells()))
          fail(
              "{}: {} overlaps another field or an array on rank {}, and one of the two is an output; give "
              "one field as both, or separate memory",
              call, name, program.context->rank());
      }
      others.emplace_back(store, field);
    }
  });
}

}  // namespace selvage::detail
