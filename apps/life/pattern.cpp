#include "pattern.hpp"

#include <algorithm>
#include <cctype>
#include <selvage/geometry/error.hpp>
#include <string_view>

namespace life {

namespace {

/// The lines of a text, without their ends of any kind and the blanks before those.
class Lines {
 public:
  Lines(std::string_view text, std::string file) : rest_(text), file_(std::move(file)) {}

  bool advance() {
    if (rest_.empty()) return false;
    const std::size_t end = std::min(rest_.find_first_of("\r\n"), rest_.size());
    line = rest_.substr(0, end);
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    rest_.remove_prefix(std::min(end + (rest_.substr(end, 2) == "\r\n" ? 2 : 1), rest_.size()));
    ++number_;
    return true;
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw selvage::Error(file_ + ":" + std::to_string(std::max(number_, 1)) + ": " + reason);
  }

  [[noreturn]] void refuse_character(char c, const std::string& expected) const {
    const auto code = static_cast<unsigned char>(c);
    refuse((std::isprint(code) != 0 ? std::string{'"', c, '"'} : "the byte " + std::to_string(code)) +
           " is no cell; " + expected);
  }

  std::string_view line;

 private:
  std::string_view rest_;
  std::string file_;
  int number_ = 0;
};

/// Draws a pattern row by row.
class Pen {
 public:
  explicit Pen(const Lines& lines) : lines_(lines) {}

  void draw(std::int32_t count, bool alive) {
    if (count > most_side - column_ || row_ >= most_side) refuse_size();
    if (alive && !runs_.empty() && runs_.back().row == row_ &&
        runs_.back().column + runs_.back().length == column_) {
      runs_.back().length += count;
    } else if (alive) {
      runs_.push_back({row_, column_, count});
    }
    column_ += count;
  }

  void end_rows(std::int32_t count) {
    row_ = std::min(row_ + count, most_side);
    column_ = 0;
  }

  [[noreturn]] void refuse_size() const {
    lines_.refuse("the pattern is too large; the most is " + std::to_string(most_side) + " cells a side");
  }

  [[nodiscard]] Pattern finish() {
    if (runs_.empty()) return {};
    const std::int32_t top = runs_.front().row;
    const std::int32_t left = std::ranges::min(runs_, {}, &Run::column).column;
    std::int32_t columns = 0;
    for (Run& run : runs_) {
      run = {run.row - top, run.column - left, run.length};
      columns = std::max(columns, run.column + run.length);
    }
    return {runs_.back().row + 1, columns, std::move(runs_)};
  }

 private:
  const Lines& lines_;
  std::vector<Run> runs_;
  std::int32_t row_ = 0;
  std::int32_t column_ = 0;
};

/// In lower case, with no blanks, and with anything unprintable as a question mark.
std::string compact(std::string_view text) {
  std::string kept;
  for (const unsigned char c : text) {
    if (std::isspace(c) == 0) kept += std::isprint(c) != 0 ? static_cast<char>(std::tolower(c)) : '?';
  }
  return kept;
}

void require_conway(const Lines& lines, const std::string& rule) {
  for (const char* const spelling : {"b3/s23", "b3/s32", "b3s23", "s23/b3", "s23b3", "23/3", "life", ""}) {
    if (rule == spelling) return;
  }
  lines.refuse(
      "the rule is " + rule.substr(0, 60) + ", but only Conway's B3/S23 is run" +
      (rule.find(':') != std::string::npos ? "; leave out the colon and its grid, and give --size" : ""));
}

Pattern parse_plaintext(Lines& lines) {
  Pen pen(lines);
  do {
    if (lines.line.starts_with('!') || lines.line.starts_with('#')) continue;
    for (const char c : lines.line) {
      if (std::string_view(".Oo*X").find(c) == std::string_view::npos) {
        lines.refuse_character(c, "plaintext has . for a dead one and O for a live one");
      }
      pen.draw(1, c != '.');
    }
    pen.end_rows(1);
  } while (lines.advance());
  return pen.finish();
}

/// Reads a line of KEY = VALUE fields. The sizes are not needed, and some programs write 0 for them.
void check_header(const Lines& lines) {
  const std::string header = compact(lines.line.substr(0, lines.line.find('#')));
  std::string_view rest = header;
  const auto take = [&](std::string_view characters) {
    const std::string_view taken = rest.substr(0, rest.find_first_not_of(characters));
    rest.remove_prefix(taken.size());
    return taken;
  };
  while (!rest.empty()) {
    const std::string_view key = take("abcdefghijklmnopqrstuvwxyz");
    if (take("=").empty()) {
      lines.refuse("the header must be a line by itself, such as x = 3, y = 3, rule = B3/S23");
    }
    if (key.ends_with("rule")) return require_conway(lines, std::string(rest));
    take(key == "x" || key == "y" ? "-+.0123456789" : "-+.0123456789abcdefghijklmnopqrstuvwxyz");
    take(",;");
  }
}

/// A comment may give the rule. With a capital R, it gives a position instead.
void check_comment(const Lines& lines) {
  if (lines.line.starts_with("#r")) require_conway(lines, compact(lines.line).substr(2));
}

Pattern parse_rle(Lines& lines) {
  Pen pen(lines);
  std::int32_t count = -1;
  if (compact(lines.line).starts_with("x=")) {
    check_header(lines);
    lines.line = {};
  }
  do {
    if (lines.line.starts_with('#')) continue;
    for (const char c : lines.line) {
      if (c == ' ' || c == '\t') continue;
      if (c == '!') return pen.finish();
      if (c >= '0' && c <= '9') {
        count = 10 * std::max(count, 0) + (c - '0');
        if (count > most_side) pen.refuse_size();
        continue;
      }
      if (count == 0) lines.refuse("a count is 0; leave that run out");
      if (c == '$') {
        pen.end_rows(std::max(count, 1));
      } else if (std::string_view("bB.oOAxyz").find(c) != std::string_view::npos) {
        pen.draw(std::max(count, 1), c != 'b' && c != 'B' && c != '.');
      } else {
        lines.refuse_character(c,
                               "RLE has b for a dead one, o for a live one, $ after a row and ! at the end");
      }
      count = -1;
    }
  } while (lines.advance());
  lines.refuse("the pattern has no ! at its end, so the file may be cut short; add one if it is whole");
}

}  // namespace

Pattern parse_pattern(const std::string& text, const std::string& file) {
  Lines lines(text, file);
  while (lines.advance()) {
    const std::string line = compact(lines.line);
    if (line.starts_with("#life1.0") || line.starts_with("[m2]")) {
      lines.refuse("this is the Life 1.05, Life 1.06 or macrocell format; save it as RLE");
    }
    check_comment(lines);
    if (line.empty() || line.starts_with('#') || line.starts_with('!')) continue;
    const bool encoded = line.find_first_of("=$!b0123456789") != std::string::npos;
    return encoded ? parse_rle(lines) : parse_plaintext(lines);
  }
  lines.refuse("there is no pattern; give an RLE or a plaintext file");
}

}  // namespace life
