// From a call's list of fields to the transfers that do its work.
#pragma once

#include <selvage/exchange/request.hpp>

#include "halo/averaging.hpp"
#include "halo/field_reader.hpp"

namespace selvage::detail {

/// Returns a transfer for each field, whose slot is the field's position. The views fit their halos. It
/// throws unless the components of each vector and pair fit each other and their seams. `HaloTask::average`
/// needs an `averaging`.
[[nodiscard]] std::vector<Transfer> transfers_of(const Request& request, std::span<const Field> fields,
                                                 Averaging* averaging);

/// Writes a field's constants for one run of its transfer.
void write_task_constants(const Request& request, const FieldReader& field, std::byte* constants);

}  // namespace selvage::detail
