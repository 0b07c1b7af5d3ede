#pragma once

#include "array/program_state.hpp"

namespace selvage::detail {

/// Collective. Each call that gave a program a field made a store of its own, since a rank with no cells
/// cannot tell whether two fields are one. This makes `graph` use one store for each distinct field. It
/// throws on every rank if a view does not fit its halo, or if an output overlaps another field or array.
void resolve_fields(const char* call, const ProgramState& program, Graph& graph);

}  // namespace selvage::detail
