#include <selvage/exchange/request.hpp>

#include "bindings/c/arguments.hpp"
#include "halo/grid_state.hpp"
#include "kernels/device/queue.hpp"

namespace selvage::detail::bindings {

namespace {

struct Started {
  Pending pending;
  bool on_device = false;

  /// The caller has no Kokkos instance to order its own work on, so a device's work ends here too.
  void finish() {
    pending.finish();
    if (on_device) Queue().fence();
  }
};

Handles<selvage_pending, Started>& pendings() {
  static auto* const table = new Handles<selvage_pending, Started>("pending exchange");
  return *table;
}

/// Collective. `check` looks at the call's other arguments, and may complete the request.
template <class Check>
Started start_exchange(Request request, const selvage_field* fields, int count, const Check& check) {
  const SharedHalo halo = first_halo_in(fields, count);
  if (!halo) {
    if (count != 0) refuse_without_halo(fields, count);
    check(request);
    return {};
  }
  Context& context = *halo->grid.state().context;
  context.require_open(request.call);
  static auto* const list = new std::vector<Field>;  // kept, so that repeating the call allocates nothing
  list->clear();
  try {
    require_no_complaint();
    check(request);
    for (int i = 0; i < count; ++i) {
      list->push_back(field_of(fields[i], {}, i));
      if (fields[i].halo == nullptr) fail("field {} has a grid but no halo, and so no ghosts", counted(i));
      if (request.combine == Combine::sum && is_logical(fields[i].type))
        fail("there is no such thing as a sum of logicals; their max is .or., and their min .and.");
    }
  } catch (const Error&) {
    refuse_call(context, request.call);
  }
  Started started{start_fields(request, *list), std::any_of(fields, fields + count, [](const auto& field) {
                    return field.on_device != 0;
                  })};
  list->clear();
  return started;
}

Combine combine_of(int combine) {
  switch (combine) {
    case SELVAGE_SUM: return Combine::sum;
    case SELVAGE_MIN: return Combine::min;
    case SELVAGE_MAX: return Combine::max;
    default: fail("`combine` is {}; give SELVAGE_SUM, SELVAGE_MIN or SELVAGE_MAX", combine);
  }
}

}  // namespace

extern "C" {

selvage_status selvage_exchange(const selvage_field* fields, int count) {
  return guarded(__func__,
                 [&, call = __func__] { start_exchange({call}, fields, count, [](Request&) {}).finish(); });
}

selvage_status selvage_start(const selvage_field* fields, int count, selvage_pending* pending) {
  clear(pending);
  return guarded(__func__, [&, call = __func__] {
    Started started = start_exchange({call}, fields, count, [&](Request&) { given("pending", pending); });
    *pending = pendings().add(std::move(started));
  });
}

selvage_status selvage_test(selvage_pending* pending, int* finished) {
  return guarded(__func__, [&] {
    *given("finished", finished) = 1;
    if (*given("pending", pending) == nullptr) return;
    Started& started = pendings().at(*pending);
    try {
      *finished = started.pending.test() ? 1 : 0;
    } catch (const Error&) {
      pendings().take(*pending);
      throw;
    }
    if (*finished != 0) pendings().take(*pending).finish();
  });
}

selvage_status selvage_finish(selvage_pending* pending) {
  return guarded(__func__, [&] {
    if (*given("pending", pending) != nullptr) pendings().take(*pending).finish();
  });
}

selvage_status selvage_accumulate(const selvage_field* fields, int count, int combine) {
  return guarded(__func__, [&, call = __func__] {
    start_exchange({call}, fields, count, [&](Request& request) {
      request.combine = combine_of(combine);
    }).finish();
  });
}

selvage_status selvage_synchronize(const selvage_field* fields, int count, int twins) {
  return guarded(__func__, [&, call = __func__] {
    start_exchange({call}, fields, count, [&](Request& request) {
      if (twins != SELVAGE_TWINS_FIRST && twins != SELVAGE_TWINS_AVERAGE)
        fail("`twins` is {}; give SELVAGE_TWINS_FIRST or SELVAGE_TWINS_AVERAGE", twins);
      request.task = twins == SELVAGE_TWINS_FIRST ? HaloTask::first : HaloTask::average;
    }).finish();
  });
}

selvage_status selvage_poison(const selvage_field* fields, int count) {
  return guarded(__func__, [&, call = __func__] {
    start_exchange({.call = call, .task = HaloTask::poison}, fields, count, [](Request&) {}).finish();
  });
}

}  // extern "C"

}  // namespace selvage::detail::bindings
