#pragma once

#include <optional>
#include <string>
#include <vector>

namespace selvage::command {

/// The choice that `word` is most likely a slip for, if any is close. Case does not count.
[[nodiscard]] std::optional<std::string> nearest(const std::string& word,
                                                 const std::vector<std::string>& choices);

}  // namespace selvage::command
