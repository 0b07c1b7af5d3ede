// Recording, with cell types as run-time values. Using it needs no Kokkos header.
#pragma once

#include <memory>
#include <selvage/array/movement.hpp>
#include <selvage/geometry/stencil.hpp>
#include <selvage/kernels/block.hpp>
#include <selvage/planner/node_id.hpp>
#include <selvage/planner/operator.hpp>
#include <span>
#include <vector>

namespace selvage::detail {

struct ProgramState;

/// A Value whose cell type is a run-time value.
class AnyValue {
 public:
  AnyValue() = default;
  AnyValue(std::shared_ptr<ProgramState> program, NodeId node) : program_(std::move(program)), node_(node) {}

  [[nodiscard]] Shape shape() const;
  [[nodiscard]] int axes() const { return shape().axes(); }

  /// Where it lies if it is made an output.
  [[nodiscard]] Grid grid() const;

  /// False for a handle that was default-constructed or moved from.
  explicit operator bool() const { return program_ != nullptr; }

  /// Throws for such a handle.
  [[nodiscard]] const std::shared_ptr<ProgramState>& program() const;
  [[nodiscard]] NodeId node() const { return node_; }

 private:
  std::shared_ptr<ProgramState> program_;
  NodeId node_ = NodeId::none;
};

/// Records the operation.
[[nodiscard]] std::vector<AnyValue> perform(const Movement& movement, std::span<const AnyValue> operands);

/// A value with no axes, in the program of `beside`.
[[nodiscard]] AnyValue scalar_beside(const AnyValue& beside, CellType type, const void* cell);

[[nodiscard]] AnyValue record_neighbors(const AnyValue& x, const Stencil& stencil,
                                        const Boundaries& boundaries);

/// The shifts that give each cell its neighbour at `offset`. `window` is a result of `record_neighbors`.
[[nodiscard]] AnyValue record_neighbor(const AnyValue& window, std::span<const Index> offset);

/// It belongs to no program until it meets a value that does.
[[nodiscard]] AnyValue record_position(const Grid& grid);

[[nodiscard]] std::vector<AnyValue> record_map(std::shared_ptr<const MapKernel> kernel, CellType result,
                                               std::size_t results, std::span<const AnyValue> arguments);

/// Throws unless there is a shape for each of `members` values.
void require_shapes(std::size_t members, std::size_t shapes);

}  // namespace selvage::detail
