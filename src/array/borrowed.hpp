#pragma once

#include <selvage/array/any_array.hpp>

#include "compiler/graph/graph.hpp"
#include "halo/grid_state.hpp"
#include "halo/owned_cells.hpp"

namespace selvage::detail {

/// The cells that a caller lends to an operation or a plan: an array, or the owned cells of a field. It
/// refers to either, and is cheap to copy.
class Borrowed {
 public:
  Borrowed(const AnyArray& array) : array_(&array) {}
  Borrowed(const Field& field) : field_(&field) {}

  [[nodiscard]] const AnyArray* array() const { return array_; }
  [[nodiscard]] const Field* field() const { return field_; }

  /// The grid of the array, or of the field's halo.
  [[nodiscard]] GridState& grid() const {
    return (array_ != nullptr ? array_->grid() : reader().halo().grid).state();
  }
  [[nodiscard]] CellType type() const { return array_ != nullptr ? array_->type() : reader().cells().type; }
  [[nodiscard]] Space space() const { return array_ != nullptr ? default_space() : reader().space(); }

  /// `wanted` is as for `array_split`.
  [[nodiscard]] Decomposition split(const Shape* wanted = nullptr) const {
    return array_ != nullptr ? grid().decomposition : array_split(reader(), wanted);
  }

  /// Throws an error in `call` unless the grid is regular, and a field's view fits its halo on this rank. The
  /// three below need the latter.
  void require_fit(const char* call, std::size_t position, bool writing) const {
    grid().decomposition.require_regular(call);
    if (field_ != nullptr) reader().require_fit(call, position, writing);
  }

  /// This rank's cells.
  [[nodiscard]] Cells cells() const;
  [[nodiscard]] std::byte* data() const { return array_ != nullptr ? array_->storage().data : cells().data; }
  /// In bytes.
  [[nodiscard]] Point strides() const;

  /// Appends all that a plan for it depends on, on this rank.
  void append_key(std::vector<Index>& key) const;

  /// Describes it in words that are the same on every rank.
  [[nodiscard]] std::string text() const;

 private:
  [[nodiscard]] FieldReader reader() const { return FieldReader(*field_); }

  const AnyArray* array_ = nullptr;
  const Field* field_ = nullptr;
};

}  // namespace selvage::detail
