// Small files, which rank 0 reads and writes whole.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace selvage::driver {

/// Collective. The text of a file or a pipe on every rank, without a byte-order mark.
[[nodiscard]] std::string read_text(const std::string& path, std::size_t most_bytes);

/// Collective. Puts the bytes that `make` returns on rank 0 at `path`, in one step.
void write_whole(const std::string& path, const std::function<std::string()>& make);

}  // namespace selvage::driver
