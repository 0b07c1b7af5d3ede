#pragma once

#include <selvage/exchange/field.hpp>
#include <string>
#include <vector>

#include "exchange/transfer.hpp"
#include "halo/halo_state.hpp"

namespace selvage::detail {

/// What the library needs to know of a Field.
class FieldReader {
 public:
  explicit FieldReader(const Field& field) : field_(field) {}

  /// A field whose cell type is a run-time value.
  [[nodiscard]] static Field make(std::shared_ptr<HaloState> halo, const Cells& cells, std::string label) {
    Field field(std::move(halo), cells);
    field.label_ = std::move(label);
    return field;
  }

  [[nodiscard]] static Field component(Field field, Turning turning, int number) {
    field.turning_ = turning;
    field.component_ = static_cast<std::uint8_t>(number);
    return field;
  }

  [[nodiscard]] HaloState& halo() const { return *field_.halo_; }
  [[nodiscard]] const Cells& cells() const { return field_.cells_; }
  [[nodiscard]] const std::string& label() const { return field_.label_; }
  [[nodiscard]] unsigned staggered() const { return field_.stagger_.both; }
  [[nodiscard]] Turning turning() const { return field_.turning_; }
  [[nodiscard]] int component() const { return field_.component_; }
  [[nodiscard]] FieldPart part() const { return {boundaries(), field_.stagger_}; }
  [[nodiscard]] const Boundaries& boundaries() const {
    return field_.boundaries_ ? *field_.boundaries_ : halo().boundaries;
  }
  [[nodiscard]] Index boundary_code() const;
  [[nodiscard]] Space space() const { return cells().on_device ? default_space() : Space::host; }

  /// Appends what every rank must agree on.
  void append_kind(std::vector<Index>& key) const;

  /// Describes what `append_kind` appends, in words that are the same on every rank.
  [[nodiscard]] std::string kind_text() const;

  /// Appends how this rank has laid the cells out.
  void append_layout(std::vector<Index>& key) const;

  /// Throws an error in `call` unless the view has the extents that the halo needs. The functions below need
  /// that. `position` counts the call's fields.
  void require_fit(const char* call, std::size_t position, bool writing) const;

  /// For each axis of the view, its place among the grid's axes followed by the others.
  [[nodiscard]] ViewIndices order() const;

  /// A transfer from its view to itself, with no schedule yet.
  [[nodiscard]] Transfer transfer(int slot) const;

 private:
  [[nodiscard]] Index view_axis(int grid_axis) const {
    return field_.view_axes_.empty() ? grid_axis : field_.view_axes_[grid_axis];
  }

  const Field& field_;
};

}  // namespace selvage::detail
