#pragma once

#include <string>
#include <vector>

namespace selvage::detail::codegen {

/// The system's C compiler, as SELVAGE_CC, SELVAGE_CFLAGS and SELVAGE_CC_TIMEOUT describe it.
class CCompiler {
 public:
  /// Throws if a setting is not valid.
  CCompiler();

  /// Everything but the source that its code depends on: the command, and this rank's kind of processor.
  [[nodiscard]] const std::string& target() const { return target_; }

  /// Returns the bytes of a shared library. Throws if the compiler is missing, fails, or takes too long.
  [[nodiscard]] std::string compile(const std::string& source) const;

 private:
  std::vector<std::string> command_;
  std::string target_;
  double timeout_ = 0;
};

}  // namespace selvage::detail::codegen
