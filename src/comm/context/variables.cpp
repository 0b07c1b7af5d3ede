#include "comm/context/variables.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/arithmetic.hpp"
#include "base/text.hpp"

namespace selvage::detail {

void Variables::add(CellType type, const void* cell) {
  Shown value{type, {}};
  if (type.is_computable()) std::memcpy(value.cell.data(), cell, type.size);
  digest_ = detail::digest(std::bit_cast<std::array<Index, 2>>(value.cell), digest_);
  if (count_ < shown_.size()) shown_[count_] = value;
  ++count_;
}

std::uint64_t Variables::digest(std::uint64_t seed) const {
  return detail::digest(std::array{steps_, first_step_, static_cast<Index>(digest_)}, seed);
}

std::string Variables::text_with(const std::string& arguments) const {
  std::string text = steps_ > 0 ? fmt::format("{} steps of {}", steps_, arguments) : arguments;
  if (first_step_ > 0) text += fmt::format(" from step {}", first_step_);
  if (count_ > 0)
    text += fmt::format(" with the {}{}", steps_ > 0 ? "parameter" : "constant", count_ > 1 ? "s" : "");
  for (std::size_t i = 0; i < std::min(count_, shown_.size()); ++i)
    text += fmt::format("{} {}", i > 0 ? "," : "", cell_text(shown_[i].type, shown_[i].cell.data()));
  if (count_ > shown_.size())
    text += fmt::format(" and {} more (digest {:08x})", count_ - shown_.size(), digest_ >> 32);
  return text;
}

}  // namespace selvage::detail
