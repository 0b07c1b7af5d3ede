#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <selvage/geometry/cell_type.hpp>
#include <selvage/geometry/indices.hpp>
#include <string>

namespace selvage::detail {

/// The arguments that ranks must agree on, but that may change each time that a call is repeated. Collecting
/// them allocates nothing.
class Variables {
 public:
  /// Starts the list for a call whose only variables are boundary constants, if any.
  Variables() = default;

  /// Starts the list for a run of a plan. The values to add are the plan's parameters.
  Variables(Index steps, Index first_step) : steps_(steps), first_step_(first_step) {}

  /// A value is compared bit for bit. One whose type may have padding is not compared.
  void add(CellType type, const void* cell);

  [[nodiscard]] std::uint64_t digest(std::uint64_t seed) const;

  /// Returns the text of the call's other `arguments`, with these added.
  [[nodiscard]] std::string text_with(const std::string& arguments) const;

 private:
  struct Shown {
    CellType type;
    std::array<std::byte, 2 * sizeof(double)> cell;
  };

  Index steps_ = 0;
  Index first_step_ = 0;
  std::size_t count_ = 0;
  std::uint64_t digest_ = 0;
  std::array<Shown, 4> shown_ = {};  ///< the first values, for errors
};

}  // namespace selvage::detail
