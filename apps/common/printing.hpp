// What the subcommands print. Only rank 0 does, so that it appears once.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <selvage/geometry/indices.hpp>
#include <string>
#include <vector>

namespace selvage::command {

using Json = nlohmann::ordered_json;
using Row = std::vector<std::string>;

[[nodiscard]] int world_rank();
[[nodiscard]] int world_size();

/// Collective. Prints rank 0's text to standard output, and throws if it cannot.
void print(const std::string& text);

/// Prints a line to standard error.
void complain(const std::string& line);

/// The value on one line, with any bytes that are not UTF-8 replaced.
[[nodiscard]] std::string json_text(const Json& value);

/// The rows as indented lines, with their columns lined up.
[[nodiscard]] std::string table_text(const std::vector<Row>& rows);

/// "1 rank", "4 ranks"
[[nodiscard]] std::string counted(Index count, const std::string& noun);

}  // namespace selvage::command
