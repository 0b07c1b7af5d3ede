// This file is compiled with and without HDF5. Without it, no body is instantiated.
#include <selvage/io/series.hpp>

#include "bindings/c/files.hpp"

namespace selvage::detail::bindings {

namespace {

/// It holds its Series by a pointer that knows how to delete it, since there may be no such code.
struct KeptSeries {
  std::shared_ptr<Context> context;
  std::shared_ptr<Series> series;
};

Handles<selvage_series, KeptSeries>& all_series() {
  static auto* const table = new Handles<selvage_series, KeptSeries>("series");
  return *table;
}

/// Collective. Runs `read`, which looks at this rank's arguments, and then `body` on the Series.
template <class Read, class Body>
selvage_status with_series(const char* call, selvage_series series, const Read& read, const Body& body) {
  return with_files(call, "series", all_series(), [&](auto& table) {
    const auto kept = table.at(series);
    read_together(call, *kept.context, read);
    body(*kept.series);
  });
}

std::string text_or_none(const char* text) { return text == nullptr ? "" : text; }

[[maybe_unused]] std::vector<std::string> dimension_names(const char* const (&names)[SELVAGE_MAX_AXES]) {
  const auto* const end = std::ranges::find(names, nullptr);
  if (std::any_of(end, std::end(names), [](const char* name) { return name != nullptr; }))
    fail("`dimensions` has a name after a null pointer; leave no gap");
  return {std::begin(names), end};
}

[[maybe_unused]] SeriesOptions series_options_of(const selvage_series_options& options) {
  require_zeroed("selvage_series_options", options);
  return {.dimensions = dimension_names(options.dimensions),
          .time_units = text_or_none(options.time_units),
          .resume = options.resume != 0 ? std::optional(options.resume_time) : std::nullopt,
          .replace = options.only_new == 0,
          .xdmf = options.no_xdmf == 0};
}

}  // namespace

extern "C" {

selvage_status selvage_series_create(MPI_Comm comm, const char* path, const selvage_series_options* options,
                                     selvage_series* series) {
  clear(series);
  return with_files(__func__, "series", all_series(), [&, call = __func__](auto& table) {
    const auto context = context_of(call, comm);
    SeriesOptions chosen;
    read_together(call, *context, [&] {
      given("path", path);
      given("series", series);
      if (options != nullptr) chosen = series_options_of(*options);
    });
    // The type depends on `table`, so that a build without HDF5 never needs its constructor.
    using Made = std::remove_reference_t<decltype(*table.at(nullptr).series)>;
    *series = table.add({context, std::make_shared<Made>(comm, path, chosen)});
  });
}

selvage_status selvage_series_destroy(selvage_series* series) {
  return guarded(__func__, [&] { all_series().destroy(series); });
}

selvage_status selvage_series_add(selvage_series series, const char* name, const selvage_field* field,
                                  const selvage_variable_options* options) {
  std::vector<Field> added;
  VariableOptions chosen;
  const auto read = [&, call = __func__] {
    const std::string label = given("name", name);
    added.push_back(stored_field(call, *given("field", field), label, false));
    if (options == nullptr) return;
    require_zeroed("selvage_variable_options", *options);
    chosen = {text_or_none(options->units), text_or_none(options->long_name),
              dimension_names(options->dimensions)};
  };
  return with_series(__func__, series, read, [&](auto& kept) { kept.add(name, added.front(), chosen); });
}

selvage_status selvage_series_set_coordinates(selvage_series series, const char* dimension,
                                              const double* coordinates, int64_t count, const char* units) {
  std::vector<double> values;
  const auto read = [&] {
    given("dimension", dimension);
    if (count < 1) fail("there are {} coordinates; give one for each cell", count);
    values.assign(given("coordinates", coordinates), coordinates + count);
  };
  return with_series(__func__, series, read,
                     [&](auto& kept) { kept.set_coordinates(dimension, values, text_or_none(units)); });
}

selvage_status selvage_series_set_attribute(selvage_series series, const char* object, const char* name,
                                            const char* text) {
  const auto read = [&] {
    given("object", object);
    given("name", name);
    given("text", text);
  };
  return with_series(__func__, series, read, [&](auto& kept) { kept.set_attribute(object, name, text); });
}

selvage_status selvage_series_write(selvage_series series, double time) {
  return with_series(__func__, series, [] {}, [&](auto& kept) { kept.write(time); });
}

selvage_status selvage_series_close(selvage_series series) {
  return with_series(__func__, series, [] {}, [](auto& kept) { kept.close(); });
}

selvage_status selvage_series_records(selvage_series series, int64_t* count) {
  return with_files(__func__, "series", all_series(), [&](auto& table) {
    *given("count", count) = std::ssize(table.at(series).series->times());
  });
}

}  // extern "C"

}  // namespace selvage::detail::bindings
