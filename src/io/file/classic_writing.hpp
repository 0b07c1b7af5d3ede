#pragma once

#include <map>
#include <string>

#include "io/file/output.hpp"

namespace selvage::detail::io {

/// File's changes to a classic netCDF file: to the cells of the variables that it has, and to attributes.
/// Each is collective, and checks its arguments before it changes anything.
class ClassicWriting {
 public:
  /// With `appends`, `x` is the variable's next record.
  void write(Output& output, const std::string& name, const AnyArray& x, bool appends);

  static void write_attribute(Output& output, const std::string& object, const Attribute& attribute);

  /// Where the next record of a variable that now has `length` goes. All variables grow with the first that
  /// does, so this counts each one's own.
  [[nodiscard]] Index next_record(const std::string& name, Index length) const;

 private:
  Index first_record_ = -1;  ///< the number of records before any was appended
  std::map<std::string, Index> appended_;
};

/// Throws the error for a change that the classic formats do not allow.
[[noreturn]] void refuse_classic(const std::string& label, const std::string& change);

}  // namespace selvage::detail::io
