// This file is compiled with and without HDF5. Without it, no body is instantiated.
#include "bindings/c/arguments.hpp"
#include "bindings/c/field_checkpoint.hpp"
#include "bindings/c/files.hpp"

namespace selvage::detail::bindings {

namespace {

using Checkpoints = Handles<selvage_checkpoint, std::unique_ptr<FieldCheckpoint>>;

Checkpoints& checkpoints() {
  static auto* const table = new Checkpoints("checkpoint");
  return *table;
}

/// Runs `body` on the table of checkpoints.
template <class Body>
selvage_status with_checkpoints(const char* call, const Body& body) {
  return with_files(call, "checkpoints", checkpoints(), body);
}

/// Runs `body` on a checkpoint and the name of one of its entries.
template <class Body>
selvage_status with_entry(const char* call, selvage_checkpoint checkpoint, const char* name,
                          const Body& body) {
  return with_checkpoints(call, [&](auto& table) {
    auto& kept = *table.at(checkpoint);
    require_no_complaint();
    body(kept, std::string(given("name", name)));
  });
}

template <class T, class Kept>
T value_in(Kept& kept, const std::string& name, const char* noun) {
  try {
    return kept.entries.template get<T>(name);
  } catch (const Error&) {
    if (kept.entries.contains(name)) fail("the value {} is not {}", in_quotes(name), noun);
    throw;
  }
}

}  // namespace

extern "C" {

selvage_status selvage_checkpoint_create(MPI_Comm comm, selvage_checkpoint* checkpoint) {
  clear(checkpoint);
  return with_checkpoints(__func__, [&, call = __func__](auto& table) {
    const auto context = context_of(call, comm);
    read_together(call, *context, [&] { given("checkpoint", checkpoint); });
    *checkpoint = table.add(std::make_unique<FieldCheckpoint>(context));
  });
}

selvage_status selvage_checkpoint_destroy(selvage_checkpoint* checkpoint) {
  return guarded(__func__, [&] { checkpoints().destroy(checkpoint); });
}

selvage_status selvage_checkpoint_add(selvage_checkpoint checkpoint, const char* name,
                                      const selvage_field* field) {
  return with_entry(__func__, checkpoint, name, [&, call = __func__](auto& kept, const std::string& key) {
    kept.add(call, key, stored_field(call, *given("field", field), key, true));
  });
}

selvage_status selvage_checkpoint_require_integer(selvage_checkpoint checkpoint, const char* name,
                                                  int64_t setting) {
  return with_entry(__func__, checkpoint, name,
                    [&](auto& kept, const std::string& key) { kept.entries.require(key, setting); });
}

selvage_status selvage_checkpoint_require_real(selvage_checkpoint checkpoint, const char* name,
                                               double setting) {
  return with_entry(__func__, checkpoint, name,
                    [&](auto& kept, const std::string& key) { kept.entries.require(key, setting); });
}

selvage_status selvage_checkpoint_require_text(selvage_checkpoint checkpoint, const char* name,
                                               const char* setting) {
  return with_entry(__func__, checkpoint, name, [&](auto& kept, const std::string& key) {
    kept.entries.require(key, std::string(given("setting", setting)));
  });
}

selvage_status selvage_checkpoint_set_integer(selvage_checkpoint checkpoint, const char* name,
                                              int64_t value) {
  return with_entry(__func__, checkpoint, name,
                    [&](auto& kept, const std::string& key) { kept.entries.set(key, value); });
}

selvage_status selvage_checkpoint_set_real(selvage_checkpoint checkpoint, const char* name, double value) {
  return with_entry(__func__, checkpoint, name,
                    [&](auto& kept, const std::string& key) { kept.entries.set(key, value); });
}

selvage_status selvage_checkpoint_set_text(selvage_checkpoint checkpoint, const char* name,
                                           const char* value) {
  return with_entry(__func__, checkpoint, name, [&](auto& kept, const std::string& key) {
    kept.entries.set(key, std::string(given("value", value)));
  });
}

selvage_status selvage_checkpoint_get_integer(selvage_checkpoint checkpoint, const char* name,
                                              int64_t* value) {
  return with_entry(__func__, checkpoint, name, [&](auto& kept, const std::string& key) {
    *given("value", value) = value_in<std::int64_t>(kept, key, "an integer");
  });
}

selvage_status selvage_checkpoint_get_real(selvage_checkpoint checkpoint, const char* name, double* value) {
  return with_entry(__func__, checkpoint, name, [&](auto& kept, const std::string& key) {
    *given("value", value) = value_in<double>(kept, key, "a real number");
  });
}

selvage_status selvage_checkpoint_get_text(selvage_checkpoint checkpoint, const char* name,
                                           const char** value) {
  return with_entry(__func__, checkpoint, name, [&](auto& kept, const std::string& key) {
    kept.last_text = value_in<std::string>(kept, key, "a text");
    *given("value", value) = kept.last_text.c_str();
  });
}

selvage_status selvage_checkpoint_contains(selvage_checkpoint checkpoint, const char* name, int* found) {
  return with_entry(__func__, checkpoint, name, [&](auto& kept, const std::string& key) {
    *given("found", found) = kept.entries.contains(key) ? 1 : 0;
  });
}

selvage_status selvage_checkpoint_save(selvage_checkpoint checkpoint, const char* path) {
  return with_checkpoints(__func__, [&, call = __func__](auto& table) {
    auto& kept = *table.at(checkpoint);
    read_together(call, kept.context(), [&] { given("path", path); });
    kept.save(call, path);
  });
}

selvage_status selvage_checkpoint_load(selvage_checkpoint checkpoint, const char* path) {
  return with_checkpoints(__func__, [&, call = __func__](auto& table) {
    auto& kept = *table.at(checkpoint);
    read_together(call, kept.context(), [&] { given("path", path); });
    kept.load(call, path);
  });
}

}  // extern "C"

}  // namespace selvage::detail::bindings
