#include "compiler/rewrite/reduce_chains.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "compiler/graph/recorder.hpp"
#include "compiler/rewrite/rewriter.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

/// How often each value is a term of a chain.
using Terms = std::map<Id, Index>;

/// The terms that may together cover one axis of one value.
struct Family {
  Id source = 0;
  int axis = 0;
  std::vector<Stride> slices = {};                 ///< for single cells: the ranges on the other axes
  std::vector<std::pair<Index, Id>> members = {};  ///< an offset or an index, and the term
  Index repeats = 0;
};

bool is_link(const Node& node, const Rulebook& rules) {
  if (node.op != Op::apply) return false;
  if (node.code == Operator::minimum || node.code == Operator::maximum) return true;
  return (node.code == Operator::add || node.code == Operator::multiply) &&
         (!node.type.rounds() || rules.reassociates());
}

class ChainFinder {
 public:
  ChainFinder(const Graph& graph, const std::vector<bool>& alive, const Rulebook& rules)
      : graph_(graph), ends_(graph.size()), moved_(graph.size()), budget_(Index{64} * graph.size()) {
    for (const ProgramOutput& output : graph.outputs) ends_[output.value] = true;
    for (Id id = 0; id < graph.size(); ++id) {
      if (!alive[id]) continue;
      for (const Id operand : graph[id].operands) {
        ends_[operand] = ends_[operand] || !continues(id, operand);
        moved_[operand] = moved_[operand] || graph[id].op == Op::shift;
      }
    }
    for (Id id = 0; id < graph.size(); ++id) ends_[id] = ends_[id] && is_link(graph[id], rules);
  }

  [[nodiscard]] bool ends_chain(Id id) const { return ends_[id]; }

  /// A partial result that has other uses is opened too, until that has cost a few visits per node.
  Terms terms_of(Id root) {
    Terms open = {{root, 1}};
    Terms terms;
    while (!open.empty()) {
      const auto [id, count] = *open.rbegin();
      open.erase(id);
      if (count > thresholds.most_repeats) return {};
      if (id == root || (continues(root, id) && !moved_[id] && (--budget_ > 0 || !ends_[id]))) {
        for (const Id operand : graph_[id].operands) open[operand] += count;
      } else {
        terms[id] = count;
      }
      if (budget_ < -Index{64} * graph_.size()) return {};
    }
    return terms;
  }

 private:
  [[nodiscard]] bool continues(Id user, Id operand) const {
    return graph_[user].op == Op::apply && graph_[operand].op == Op::apply &&
           graph_[user].code == graph_[operand].code && graph_.shape(user) == graph_.shape(operand);
  }

  const Graph& graph_;
  std::vector<bool> ends_;
  std::vector<bool> moved_;
  Index budget_;
};

std::vector<Family> families_of(const Graph& graph, Id root, const Terms& terms, const Rulebook& rules) {
  std::map<std::vector<Index>, Family> families;
  for (const auto& [term, count] : terms) {
    if (graph.shape(term) != graph.shape(root)) continue;
    if (graph[term].is_rotation() && rules.allows(Rule::reduce_rotations)) {
      const Id source = graph[term].operands.front();
      const auto [entry, first] =
          families.try_emplace({source, graph[term].axis}, Family{source, graph[term].axis});
      if (first && terms.contains(source)) entry->second.members.emplace_back(0, source);
      entry->second.members.emplace_back(graph[term].number, term);
    }
    const Node& cell = graph[graph[term].op == Op::reshape ? graph[term].operands.front() : term];
    if (cell.op != Op::slice || !rules.allows(Rule::reduce_cells)) continue;
    for (int a = 0; a < std::ssize(cell.slices); ++a) {
      if (cell.slices[a].count != 1) continue;
      Family family{cell.operands.front(), a, cell.slices};
      family.slices[a] = {0, 1, graph.shape(family.source)[a]};
      std::vector<Index> key = {family.source, a};
      for (const Stride& slice : family.slices) key.insert(key.end(), {slice.start, slice.step, slice.count});
      families.try_emplace(key, family).first->second.members.emplace_back(cell.slices[a].start, term);
    }
  }
  std::vector<Family> list;
  list.reserve(families.size());
  for (auto& [key, family] : families) list.push_back(std::move(family));
  return list;
}

/// If the family covers its axis evenly, takes its members out of the terms.
bool take_if_complete(const Graph& graph, Family& family, Terms& terms) {
  const Index n = graph.shape(family.source)[family.axis];
  if (n < 2 || std::ssize(family.members) < n) return false;
  std::vector<Index> counts(n);
  for (const auto& [offset, term] : family.members)
    counts[modulo(offset, n)] += terms.contains(term) ? terms[term] : 0;
  family.repeats = counts.front();
  if (family.repeats == 0 || family.repeats > thresholds.most_repeats ||
      std::ranges::count(counts, family.repeats) != n)
    return false;
  for (const auto& [offset, term] : family.members) terms.erase(term);
  return true;
}

/// Builds a chain again, from values of the new graph.
class ChainBuilder {
 public:
  ChainBuilder(Rewriter& graph, const Node& root) : graph_(graph), root_(root) {}

  Id reduction_of(const Family& family) {
    Id source = graph_.now(family.source);
    Node node{.op = Op::spread,
              .type = root_.type,
              .home = root_.home,
              .operands = {source},
              .code = root_.code,
              .axis = family.axis,
              .number = any_order};
    if (family.slices.empty()) return graph_.add(node);
    Tables& tables = graph_.tables();
    if (shape_of(family.slices) != graph_.graph().shape(source)) {
      source = graph_.add({.op = Op::slice,
                           .type = root_.type,
                           .home = tables.place(sliced(graph_.graph().home(source), family.slices)),
                           .operands = {source},
                           .slices = family.slices});
    }
    node.op = Op::reduce;
    node.home = tables.place(reduced(graph_.graph().home(source), family.axis));
    node.operands = {source};
    source = graph_.add(node);
    if (graph_.graph().shape(source) == graph_.graph().shape(root_)) return source;
    return graph_.add({.op = Op::reshape, .type = root_.type, .home = root_.home, .operands = {source}});
  }

  /// Takes `term` in `repeats` times, by doubling.
  void add(Id term, Index repeats) {
    if (root_.code == Operator::minimum || root_.code == Operator::maximum) repeats = 1;
    for (; repeats > 0; repeats /= 2) {
      if (repeats % 2 == 1) total_ = total_ < 0 ? term : link(total_, term);
      if (repeats > 1) term = link(term, term);
    }
  }

  [[nodiscard]] Id total() const { return total_; }

 private:
  Id link(Id a, Id b) {
    Node node = root_;
    node.operands = {a, b};
    if (graph_.graph().shape(a).empty() && graph_.graph().shape(b).empty()) node.home = graph_[a].home;
    return graph_.add(std::move(node));
  }

  Rewriter& graph_;
  const Node& root_;
  Id total_ = -1;
};

}  // namespace

Graph reduce_chains(const Graph& graph, Rulebook& rules) {
  const std::vector<bool> alive = graph.live(graph.roots());
  ChainFinder finder(graph, alive, rules);
  return Rewriter::run(graph, alive, rules, [&](Rewriter& rewriter, Id old, Node node) {
    if (!finder.ends_chain(old)) return rewriter.add(std::move(node));
    Terms terms = finder.terms_of(old);
    ChainBuilder chain(rewriter, node);
    for (Family& family : families_of(graph, old, terms, rules)) {
      if (!take_if_complete(graph, family, terms)) continue;
      const Id reduction = chain.reduction_of(family);
      rewriter.fire(family.slices.empty() ? Rule::reduce_rotations : Rule::reduce_cells, node,
                    rewriter[reduction]);
      chain.add(reduction, family.repeats);
    }
    if (chain.total() < 0) return rewriter.add(std::move(node));
    for (const auto& [term, repeats] : terms) chain.add(rewriter.now(term), repeats);
    return chain.total();
  });
}

}  // namespace selvage::detail
