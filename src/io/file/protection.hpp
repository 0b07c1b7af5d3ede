// Who may use a file, and who is using it.
#pragma once

#include <string>

namespace selvage::detail::io {

/// Gives `to` the owner, permissions, access control list and other extended attributes of `from`, as far as
/// this user may, and never more access than `from` gives. Returns 0 or an error number. It does nothing if
/// there is no `from`.
[[nodiscard]] int copy_protection(const std::string& from, const std::string& to);

enum class Use { none, some, unknown };

/// Whether a process has the file open on this node, or holds HDF5's lock on it anywhere. That is unknown on
/// a file system without locks.
[[nodiscard]] Use use_of(const std::string& path);

}  // namespace selvage::detail::io
