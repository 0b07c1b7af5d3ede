// File's changes to datasets. Each is collective, and checks its arguments before it changes anything, so
// that the file can still be committed after a refusal.
#pragma once

#include <string>

#include "io/file/output.hpp"

namespace selvage::detail::io {

void write_array(Output& output, const std::string& name, const AnyArray& x);

void append_array(Output& output, const std::string& name, const AnyArray& x);

void truncate_series(Output& output, const std::string& name, Index steps);

void attach_dimensions(Output& output, const std::string& name, const std::vector<std::string>& coordinates);

void remove_object(Output& output, const std::string& name);

void write_attribute(Output& output, const std::string& object, const Attribute& attribute);

/// Gives the first axis of a dataset that length. It is for a change that `Output::edit` makes.
void resize_series(hid_t file, const std::string& name, Index steps);

}  // namespace selvage::detail::io
