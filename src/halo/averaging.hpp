#pragma once

#include "exchange/flight.hpp"
#include "schedule/twins.hpp"

namespace selvage::detail {

/// What `Twins::average` does beyond an exchange. The exchange puts the values of each mean side by side in
/// memory that this owns. This then averages them, and copies the results into the fields.
class Averaging {
 public:
  /// The fields have the slots below `fields`. Its own memory takes `slots`, those from there up.
  static constexpr int slots = 2;
  explicit Averaging(int fields) : first_slot_(fields) {}

  /// Makes room for the values of a mean of a field's points, and returns their places.
  [[nodiscard]] std::vector<Placement> add(const Transfer& field, const Mean& mean);

  /// Call it after the last `add`.
  void prepare(const char* call, const std::shared_ptr<Context>& context);

  void bind(Flight& flight);

  /// Call it once the exchange has finished. `cells` gives the address of each field.
  void finish(const void* instance, const std::function<std::byte*(int)>& cells);

 private:
  struct Layers {
    Address first;
    Index bytes;  ///< of each
    int count;
    CellType type;
    Space space;
  };

  [[nodiscard]] std::byte* memory(int slot) { return slot == first_slot_ ? host_.data() : device_.data(); }

  int first_slot_;
  std::array<Index, slots> bytes_ = {};
  std::vector<std::byte> host_;
  DeviceBuffer device_;
  std::vector<Layers> layers_;
  std::vector<Transfer> returns_;
  std::shared_ptr<Route> route_;
};

}  // namespace selvage::detail
