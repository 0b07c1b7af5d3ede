// The first step from a graph to a procedure: which values are worked out, and how each reads the others.
// Movements become indices of their readers, and operators join the chains that use them.
#pragma once

#include <map>

#include "compiler/lower/placing.hpp"
#include "compiler/procedure/procedure.hpp"

namespace selvage::detail {

/// What all procedures of one plan share.
struct Staging {
  Graph& graph;  ///< it gains the plan's own stores
  std::vector<bool> invariant;
  Placing placing;

  std::map<Id, int> leaves = {};  ///< the stores of constants and of counts of steps
  std::map<Id, int> kept = {};    ///< the stores of hoisted values
  std::vector<Load> kept_loads = {};
};

/// One item's reading of a value.
struct Reading {
  Read::Kind kind = Read::Kind::cells;
  int value = -1;
  Id operand = -1;  ///< the node as the program has it, which may be a movement of that value
  Access access = {};
  std::vector<Box> footprint = {};
  Point origin = {};                    ///< the item's cell that is the first of `access`
  std::optional<Rule> recognizer = {};  ///< the rule that lets it share an exchange
  bool invariant = false;
};

struct Item {
  enum class Kind : std::uint8_t { kernel, moves, reduction };

  Kind kind = Kind::kernel;
  std::vector<int> values = {};  ///< those that it gives
  std::vector<Reading> readings = {};
  Kernel kernel = {};            ///< with no reads or results yet
  std::vector<Move> moves = {};  ///< one for each reading, with a value as its target
  Reduction reduction = {};
};

/// The first of them are the graph's nodes.
struct ItemValue {
  CellType type = {};
  int place = 0;
  Id node = -1;
  int item = -1;   ///< none if it is in a store from the start
  int store = -1;  ///< that one, or the output's
};

struct Items {
  std::vector<Item> list;  ///< each before those that it reads
  std::vector<ItemValue> values;
};

/// With `hoisting`, invariant values are read from stores, which are added to `staging.kept`.
[[nodiscard]] Items items_of(Staging& staging, Rulebook& rules, std::span<const ProgramOutput> outputs,
                             bool hoisting);

}  // namespace selvage::detail
