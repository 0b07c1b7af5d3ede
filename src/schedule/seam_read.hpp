// A read of an array across its seams, as plans and eager operations make it.
#pragma once

#include "geometry/seams.hpp"
#include "schedule/schedule.hpp"

namespace selvage::detail {

/// Cell p of the target is cell `p + start` of the source, which may lie past its walls and seams. A cell
/// with no source, as past a corner of the cube, is zero. It is cheap to copy.
class SeamRead {
 public:
  /// The read reaches so far past the source, which has cells. Throws an error in `call` unless the
  /// boundaries fit that, the shape and the type.
  SeamRead(const char* call, const Boundaries& boundaries, const Shape& source, CellType type,
           const Point& start, const PerAxis<Width>& reach);

  /// Whether a read along that axis needs one of these, because a map of that axis alone will not do.
  [[nodiscard]] static bool is_needed(const Boundaries& boundaries, int axis);
  [[nodiscard]] static bool is_needed_on_any(const Boundaries& boundaries, int axes);

  /// Describes all but the constants.
  [[nodiscard]] const std::string& text() const { return data_->text; }

  /// One set of a transfer's constants.
  [[nodiscard]] const std::vector<std::byte>& constants() const { return data_->constants; }

  [[nodiscard]] std::uint64_t digest() const;
  [[nodiscard]] Schedule schedule(const Decomposition& source, const Decomposition& target, int rank) const;

  bool operator==(const SeamRead& other) const {
    return text() == other.text() && constants() == other.constants() && data_->seams == other.data_->seams;
  }

 private:
  struct Data {
    Boundaries boundaries;
    const SeamList* seams;
    Point start;
    std::string text;
    std::vector<std::byte> constants;
  };

  std::shared_ptr<const Data> data_;
};

}  // namespace selvage::detail
