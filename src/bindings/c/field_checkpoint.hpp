#pragma once

#include <map>
#include <selvage/exchange/field.hpp>
#include <selvage/io/checkpoint.hpp>

#include "comm/context/context.hpp"
#include "kernels/device/memory.hpp"

namespace selvage::detail::bindings {

/// A Checkpoint of a caller's own fields. A dense field with no ghosts is read and written in place. The
/// others go through a copy that lasts for one call.
class FieldCheckpoint {
 public:
  explicit FieldCheckpoint(std::shared_ptr<Context> context)
      : entries(context->user()), context_(std::move(context)) {}

  [[nodiscard]] const Context& context() const { return *context_; }

  void add(const char* call, const std::string& name, const Field& field);

  /// Collective.
  void save(const char* call, const std::string& path);
  void load(const char* call, const std::string& path);

  Checkpoint entries;     ///< in which to set settings and values
  std::string last_text;  ///< keeps alive the last text that C was given

 private:
  struct Copied {
    const Field* field;
    AnyArray array;
    DeviceBuffer cells;
  };

  /// Collective. Gives the checkpoint an array for each field, and returns those that are copies.
  [[nodiscard]] std::vector<Copied> bind_arrays(const char* call);

  std::shared_ptr<Context> context_;
  std::map<std::string, Field> fields_;
};

}  // namespace selvage::detail::bindings
