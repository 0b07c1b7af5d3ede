#include "spelling.hpp"

#include <algorithm>
#include <cctype>

namespace selvage::command {

namespace {

/// The fewest letters to add, drop, change or swap.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) ==
           std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      cost[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      cost[i][j] =
          std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::optional<std::string> nearest(const std::string& word, const std::vector<std::string>& choices) {
  constexpr std::size_t longest_word = 100;
  if (word.size() > longest_word) return {};
  std::optional<std::string> best;
  std::size_t least = 1 + std::max<std::size_t>(1, (word.size() + 1) / 3);
  for (const std::string& choice : choices) {
    if (const std::size_t distance = edit_distance(word, choice); distance < least) {
      best = choice;
      least = distance;
    }
  }
  return best;
}

}  // namespace selvage::command
