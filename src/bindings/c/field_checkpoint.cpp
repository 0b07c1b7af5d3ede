#include "bindings/c/field_checkpoint.hpp"

#include <selvage/array/movement.hpp>

#include "array/borrowed.hpp"
#include "exchange/collective.hpp"
#include "geometry/text.hpp"
#include "halo/grid_state.hpp"
#include "kernels/copy/layout.hpp"
#include "kernels/device/queue.hpp"

namespace selvage::detail::bindings {

namespace {

/// An array with the shape of the field's owned cells, and no memory until `lend` gives it some. Its grid is
/// regular, even if the field's is not.
AnyArray borrowing_array(const FieldReader& field) {
  const std::shared_ptr<Context>& context = field.halo().grid.state().context;
  const Grid grid(std::make_shared<GridState>(
      context, field.halo().grid.is_regular() ? array_split(field)
                                              : Decomposition::choose(context->size(), array_shape(field))));
  return {grid, field.cells().type, [](const Shape&, std::size_t) { return std::make_unique<Storage>(); }};
}

void lend(const AnyArray& array, std::byte* cells) { const_cast<Storage&>(array.storage()).data = cells; }

}  // namespace

void FieldCheckpoint::add(const char* call, const std::string& name, const Field& field) {
  const FieldReader reader(field);
  context_->require_open(call);
  int relation = MPI_UNEQUAL;
  MPI_Comm_compare(context_->user(), reader.halo().grid.comm(), &relation);
  if (relation == MPI_UNEQUAL)
    fail("{}: {} lies on other ranks than the checkpoint; give both one communicator", call, in_quotes(name));
  reader.require_fit(call, 0, true);
  static_cast<void>(array_split(reader));
  fields_.insert_or_assign(name, field);
}

std::vector<FieldCheckpoint::Copied> FieldCheckpoint::bind_arrays(const char* call) {
  const auto words = [&] {
    std::string text;
    for (const auto& [name, field] : fields_) {
      const FieldReader reader(field);
      text += fmt::format("{}{} of {} {}", text.empty() ? "" : ", ", in_quotes(name),
                          shape_text(array_shape(reader)), reader.kind_text());
    }
    return text.empty() ? "no fields" : text;
  };
  begin_call(context_->comm(), call, [&] { return Call::with_indices(call, words); });

  std::vector<Index> in_place;
  for (const auto& [name, field] : fields_) {
    const Borrowed view = field;
    const Layout layout{{}, array_split(FieldReader(field)).shard(context_->rank()), view.strides()};
    const bool is_dense = layout.is_packed(static_cast<Index>(view.type().size), false);
    in_place.push_back(
        is_dense && view.grid().decomposition.is_regular() && view.space() == default_space() ? 1 : 0);
  }
  all_reduce(context_->comm(), in_place, MPI_MIN);  // copying is collective, so all ranks must choose alike

  std::vector<Copied> copies;
  collectively(context_->comm(), [&] {
    auto stays = in_place.begin();
    for (const auto& [name, field] : fields_) {
      const AnyArray array = borrowing_array(FieldReader(field));
      entries.add(name, array);
      if (*stays++ != 0) {
        lend(array, Borrowed(field).data());
        continue;
      }
      copies.push_back({&field, array, {}});
      copies.back().cells.reserve(array.bytes());
      lend(array, copies.back().cells.data());
      if (!FieldReader(field).halo().grid.is_regular()) array.zero();
    }
  });
  return copies;
}

void FieldCheckpoint::save(const char* call, const std::string& path) {
  const std::vector<Copied> copies = bind_arrays(call);
  for (const Copied& copy : copies) run_copy(*copy.field, copy.array, true);
  entries.save(path);
}

void FieldCheckpoint::load(const char* call, const std::string& path) {
  const std::vector<Copied> copies = bind_arrays(call);
  entries.load(path);
  for (const Copied& copy : copies) run_copy(*copy.field, copy.array, false);
  Queue().fence();
}

}  // namespace selvage::detail::bindings
