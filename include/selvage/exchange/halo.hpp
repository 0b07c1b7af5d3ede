#pragma once

#include <memory>
#include <selvage/exchange/exchange.hpp>
#include <selvage/exchange/grid.hpp>
#include <selvage/geometry/stencil.hpp>
#include <type_traits>
#include <vector>

namespace selvage {

struct HaloOptions {
  /// The room for ghosts that the views have on each side. By default, the stencil's reach.
  Widths ghosts = {};

  /// What the ghosts get that lie in a hole of the grid: `open()`, which leaves them, or a `constant`.
  Boundary holes = Boundary::open();
};

/// The ghosts around each rank's shard that a stencil can read, in a code's own views. It is tied to shapes,
/// not to addresses, so it serves any number of views. A cheap handle.
///
/// `exchange`, `start`, `accumulate`, `synchronize` and `poison` are those of exchange.hpp, but also take
/// views, or one container of views, in place of fields.
class Halo {
 public:
  /// Collective.
  Halo(const Grid& grid, const Stencil& stencil, const Boundaries& boundaries,
       const HaloOptions& options = {});

  /// Describes a view, of any layout and memory space, that has this halo's ghosts.
  template <detail::KokkosView ViewType>
  [[nodiscard]] Field of(const ViewType& view) const {
    Field field(state_, cells_at(view.data()));
    for (int a = 0; a < static_cast<int>(ViewType::rank); ++a) {
      field.cells_.extents.push_back(static_cast<Index>(view.extent(a)));
      field.cells_.strides.push_back(static_cast<Index>(view.stride(a)));
    }
    field.cells_.on_device = !detail::runs_on_host<typename ViewType::execution_space>;
    // Reading a label may allocate, so it is read only where an error might need it.
    if (!has_accepted(field.cells_.extents)) field.label_ = view.label();
    return field;
  }

  /// Describes host memory whose first ghost is at `pointer`. Extents include the ghosts; strides are in
  /// cells.
  template <class T>
  [[nodiscard]] Field of(T* pointer, const ViewIndices& extents, const ViewIndices& strides) const {
    Field field(state_, cells_at(pointer));
    field.cells_.extents = extents;
    field.cells_.strides = strides;
    return field;
  }

  /// Describes dense, row-major host memory.
  template <class T>
  [[nodiscard]] Field of(T* pointer, const ViewIndices& extents) const {
    ViewIndices strides = ViewIndices::filled(extents.axes(), 1);
    for (int a = extents.axes() - 1; a > 0; --a) strides[a - 1] = strides[a] * extents[a];
    return of(pointer, extents, strides);
  }

  template <class... Arguments>
    requires detail::Forwards<Arguments...>
  void exchange(const Arguments&... arguments) const {
    detail::with_request({"halo.exchange"}, StartViews{*this}, arguments...).finish();
  }

  template <class... Arguments>
    requires detail::Forwards<Arguments...>
  [[nodiscard]] Pending start(const Arguments&... arguments) const {
    return detail::with_request({"halo.start"}, StartViews{*this}, arguments...);
  }

  template <class... Arguments>
  void accumulate(const Arguments&... arguments) const {
    detail::with_request({"halo.accumulate", Combine::sum}, StartViews{*this}, arguments...).finish();
  }

  template <class... Arguments>
    requires(detail::Forwards<Arguments...> && sizeof...(Arguments) > 1)
  void synchronize(const Arguments&... arguments) const {
    detail::with_twins("halo.synchronize", StartViews{*this}, std::tie(arguments...),
                       std::make_index_sequence<sizeof...(Arguments) - 1>());
  }

  template <class... Arguments>
    requires detail::Forwards<Arguments...>
  void poison(const Arguments&... arguments) const {
    detail::with_request({.call = "halo.poison", .task = detail::HaloTask::poison}, StartViews{*this},
                         arguments...);
  }

  [[nodiscard]] const Grid& grid() const;

  /// The extents that this rank's views have along the grid's axes, unless they are staggered.
  [[nodiscard]] const Shape& extents() const;

  /// The owned cells, in view indices.
  [[nodiscard]] Box owned() const;

  /// The owned cells from which the stencil reads no ghost, in view indices. It may be empty.
  [[nodiscard]] Box interior() const;

  /// The other owned cells, as disjoint boxes in view indices.
  [[nodiscard]] const std::vector<Box>& rim() const;

 private:
  struct StartViews {
    const Halo& halo;

    template <class... Items>
    Pending operator()(const detail::Request& request, const Items&... items) const {
      if constexpr (((detail::KokkosView<Items> || std::is_same_v<Items, Field>) && ...)) {
        const Field fields[] = {halo.field(items)...};
        return detail::start_fields(request, std::span<const Field>(fields));
      } else if constexpr ((detail::AreComponents<Items> || ...)) {
        return detail::start_fields(request, halo.field(items)...);
      } else {
        static_assert(sizeof...(Items) == 1 && (requires { std::begin(items); } && ...),
                      "selvage::Halo: give Kokkos views or fields, or one container of them");
        return halo.start_list(request, items...);
      }
    }
  };

  template <class T>
  static detail::Cells cells_at(T* pointer) {
    return {.data = reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<T>*>(pointer)),
            .type = detail::cell_type_of<std::remove_const_t<T>>(),
            .read_only = std::is_const_v<T>};
  }

  template <class Item>
  [[nodiscard]] std::conditional_t<detail::AreComponents<Item>, Item, Field> field(const Item& item) const {
    if constexpr (detail::KokkosView<Item>) {
      static_assert(!std::is_const_v<typename Item::value_type>,
                    "selvage::Halo: a view of const cannot be written");
      return of(item);
    } else {
      return item;
    }
  }

  template <class List>
  Pending start_list(const detail::Request& request, const List& list) const {
    // The vector is reused, so that repeating the call allocates nothing.
    thread_local std::vector<Field> fields;
    fields.clear();
    for (const auto& item : list) fields.push_back(field(item));
    Pending pending = detail::start_fields(request, std::span<const Field>(fields));
    fields.clear();
    return pending;
  }

  /// Whether a view of these extents has been in an exchange.
  [[nodiscard]] bool has_accepted(const ViewIndices& extents) const;

  std::shared_ptr<detail::HaloState> state_;
};

}  // namespace selvage
