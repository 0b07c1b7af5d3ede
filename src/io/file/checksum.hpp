#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <selvage/array/any_array.hpp>

namespace selvage::detail::io {

/// The CRC-32 of `bytes`, after others whose CRC is `before`.
[[nodiscard]] std::uint32_t crc_of(std::string_view bytes, std::uint32_t before = 0);

/// The CRC-32 of an array, put together from its bands in any order and on any ranks.
class ArrayCrc {
 public:
  explicit ArrayCrc(const AnyArray& x) : grid_(x.grid()), cell_size_(x.type().size) {}

  void add(const Box& band, const std::byte* cells);

  /// Collective, once every band has been added on some rank.
  [[nodiscard]] std::uint32_t total() const;

 private:
  Grid grid_;
  std::size_t cell_size_;
  std::uint32_t crc_ = 0;
};

}  // namespace selvage::detail::io
