#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <selvage/exchange/grid.hpp>
#include <selvage/geometry/cell_type.hpp>

namespace selvage::detail {

/// One rank's cells, dense and row-major, in Kokkos's default memory space.
struct Storage {
  Storage() = default;
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  virtual ~Storage() = default;

  std::byte* data = nullptr;
};

/// Allocates cells without initialising them.
using Allocator = std::unique_ptr<Storage> (*)(const Shape& extents, std::size_t cell_size);

std::unique_ptr<Storage> allocate_bytes(const Shape& extents, std::size_t cell_size);

/// An Array whose cell type is a run-time value. Using it needs no Kokkos header.
class AnyArray {
 public:
  AnyArray() = default;

  /// The cells are not initialised. Only an array made with `Array<T>`'s allocator may become an `Array<T>`.
  AnyArray(const Grid& grid, CellType type, Allocator allocator = allocate_bytes);

  /// A new array of this one's cell type, not initialised.
  [[nodiscard]] AnyArray like(const Grid& grid) const;

  [[nodiscard]] const Grid& grid() const { return shared().grid; }
  [[nodiscard]] const Shape& shape() const { return grid().shape(); }
  [[nodiscard]] int axes() const { return grid().axes(); }
  [[nodiscard]] CellType type() const { return shared().type; }
  [[nodiscard]] const Storage& storage() const { return *shared().storage; }

  /// The size of this rank's cells.
  [[nodiscard]] std::size_t bytes() const;

  /// False for a handle that was default-constructed or moved from.
  explicit operator bool() const { return shared_ != nullptr; }

  /// Whether both are handles to one array.
  [[nodiscard]] bool is(const AnyArray& other) const { return shared_ == other.shared_; }

  void zero() const;

  /// Calls `use` with this rank's cells in host memory, which is a copy only if they lie on a device.
  void read_on_host(const std::function<void(const std::byte*)>& use) const;

  /// Calls `fill` to write all of this rank's cells in host memory.
  void write_on_host(const std::function<void(std::byte*)>& fill) const;

 private:
  struct Shared {
    Grid grid;
    CellType type;
    Allocator allocator;
    std::shared_ptr<Storage> storage;
  };

  [[noreturn]] static void refuse_null();

  [[nodiscard]] const Shared& shared() const {
    if (!shared_) refuse_null();
    return *shared_;
  }

  std::shared_ptr<const Shared> shared_;
};

/// A program that starts only MPI gets a Kokkos that ends with it. Throws if Kokkos has been finalized.
void require_kokkos();

/// Throws on every rank, with no communication, if `count` arrays of that cell type on `grid` cannot fit in
/// the memory of a node.
void require_memory(const char* call, const Grid& grid, CellType type, Index count);

/// Throws an error in `call` unless the array has that many axes.
void require_axes(const char* call, const AnyArray& x, int axes);

/// Collective. Copies this rank's cells out of `count` row-major values of the whole array.
void scatter(const AnyArray& x, const void* values, std::size_t count);

/// Collective. Calls `allocate` for room for the whole array, and fills it row-major on every rank.
void gather(const AnyArray& x, const std::function<void*(std::size_t cells)>& allocate);

}  // namespace selvage::detail
