// What the library says of its rules.
#pragma once

#include <selvage/array/program.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "support/errors.hpp"

namespace selvage::test {

/// Collective. The names of all rules and sets of rules, as the error for an unknown one lists them.
inline std::vector<std::string> known_rules() {
  Program program;
  static_cast<void>(program.output(program.full(Grid(MPI_COMM_WORLD, {1}), 0)));
  const std::string error = error_of([&] { static_cast<void>(program.compile({.disable = {"?"}})); });
  const std::string lead = "the known ones are ";
  std::istringstream list(error.substr(error.find(lead) + lead.size()));
  std::vector<std::string> names;
  for (std::string name; std::getline(list >> std::ws, name, ',');) names.push_back(name);
  return names;
}

/// How often the text of `Plan::explain` says that a rule fired.
inline Index times_fired(const std::string& explanation, const std::string& rule) {
  const std::string lead = "\n  " + rule + ": ";
  const std::size_t at = explanation.find(lead);
  return at == std::string::npos ? 0 : std::stoll(explanation.substr(at + lead.size()));
}

}  // namespace selvage::test
