// Life's pattern files.
#include <algorithm>
#include <selvage/geometry/error.hpp>
#include <set>

#include "life/pattern.hpp"
#include "targets.hpp"

namespace selvage::fuzz {

namespace {

std::optional<life::Pattern> pattern_in(const std::string& text) {
  return outcome_of<Error>([&] { return life::parse_pattern(text, "p"); });
}

std::string rle_of(const life::Pattern& pattern) {
  const auto times = [](int count, char c) { return count > 0 ? std::to_string(count) + c : ""; };
  std::string text = "x = 0, y = 0\n";
  life::Run pen;
  for (const life::Run& run : pattern.runs) {
    text += times(run.row - pen.row, '$');
    text += times(run.column - (run.row == pen.row ? pen.column + pen.length : 0), 'b');
    text += times(run.length, 'o');
    pen = run;
  }
  return text + '!';
}

/// Any text is refused, or is a well-formed pattern that survives being written again.
bool check_pattern(const std::string& text) {
  const std::optional<life::Pattern> pattern = pattern_in(text);
  if (!pattern) return false;
  require(std::max(pattern->rows, pattern->columns) <= life::most_side, "a pattern keeps the size limit");
  for (const life::Run& run : pattern->runs) {
    require(run.row >= 0 && run.row < pattern->rows && run.column >= 0 && run.length > 0 &&
                run.column + run.length <= pattern->columns,
            "every run lies within the pattern");
  }
  require(pattern_in(rle_of(*pattern)) == pattern, "a pattern that is written again reads the same");
  return true;
}

using LiveCells = std::set<std::pair<int, int>>;

LiveCells live_cells(const life::Pattern& pattern, int top, int left) {
  LiveCells cells;
  for (const life::Run& run : pattern.runs) {
    for (int i = 0; i < run.length; ++i) cells.emplace(top + run.row, left + run.column + i);
  }
  return cells;
}

/// Each byte draws a run or ends rows, and picks a spelling. Both formats must give the cells drawn.
bool check_drawing(const std::string& text) {
  const std::string line_end = std::vector{"\n", "\r\n", " \r"}[text.size() % 3];
  std::string rle = "#C drawn" + line_end + "x = 1, y = 1, rule = B3/S23" + line_end;
  std::string plaintext = "!drawn" + line_end + ".";
  LiveCells cells;
  int row = 0;
  int column = 0;
  int left = life::most_side;
  for (const unsigned char byte : text) {
    const char symbol = "obo$"[byte % 4];
    const int count = byte / 4 % 16 + 1;
    if (count > 1 || byte >= 128) rle += std::to_string(count);
    rle += symbol + (byte / 64 == 1 ? line_end : "");
    for (int i = 0; i < count; ++i) {
      if (symbol == 'o') cells.emplace(row, column);
      if (symbol == 'o') left = std::min(left, column);
      plaintext += symbol == '$' ? line_end + "." : symbol == 'b' ? "." : byte >= 128 ? "*" : "O";
      row += symbol == '$' ? 1 : 0;
      column = symbol == '$' ? 0 : column + 1;
    }
  }
  for (const std::string& file : {rle + "!", plaintext}) {
    require(live_cells(pattern_in(file).value(), cells.empty() ? 0 : cells.begin()->first, left) == cells,
            "a file has the cells that were drawn");
  }
  return true;
}

}  // namespace

std::vector<Target> pattern_targets() {
  return {{"pattern",
           check_pattern,
           {"#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n", "!Name: Glider\r\n.O\r\n..O\r\nOOO\r\n",
            "#r 23/3\n1048570bo$999999$1\n2o!"}},
          {"drawing", check_drawing, {"a pattern of some rows", "\x03\x07\x80\xF1\x42"}}};
}

}  // namespace selvage::fuzz
