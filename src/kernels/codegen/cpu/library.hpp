#pragma once

#include <cstdio>
#include <memory>
#include <string>

namespace selvage::detail::codegen {

/// A shared library that is loaded from memory, so that no file system is involved.
class Library {
 public:
  /// Throws if the bytes cannot be loaded.
  explicit Library(const std::string& bytes);

  /// Throws if there is no such function or variable.
  [[nodiscard]] void* symbol(const std::string& name) const;

 private:
  /// It stays open until the library is closed. `dlopen` knows a library by its path, and would otherwise
  /// return this one for the next that gets the same descriptor.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<void, int (*)(void*)> handle_;
};

}  // namespace selvage::detail::codegen
