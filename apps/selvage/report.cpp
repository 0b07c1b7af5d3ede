#include "report.hpp"

#include <nlohmann/json.hpp>

#include "io/file/types.hpp"
#include "printing.hpp"

namespace selvage::command {

namespace {

using detail::shape_text;

std::string operation_name(const Request& request) {
  return fmt::format("{}{}", request.is_multi() ? "multi_" : "", request.rotates() ? "rotate" : "slice");
}

std::string as_json(const Request& request, const io::Variable& source, const Job& job,
                    const Outcome& outcome) {
  Json results = Json::array();
  for (const Result& result : job.results) {
    results.push_back(
        {{"name", result.name}, {"offset", result.offset}, {"shape", io::Extents(job.result_shape)}});
  }
  const Json seconds = {{"read", outcome.read_seconds},
                        {"operation", outcome.operation_seconds},
                        {"write", outcome.write_seconds}};
  return json_text({{"operation", operation_name(request)},
                    {"file", request.file},
                    {"dataset", io::full_name(request.dataset)},
                    {"type", io::type_text(source.type)},
                    {"shape", source.shape},
                    {"axis", job.axis < 0 ? Json() : Json(job.axis)},
                    {"ranks", io::Extents(outcome.ranks)},
                    {"output", request.out},
                    {"results", results},
                    {"exchanges", outcome.sent.exchanges},
                    {"messages", outcome.sent.messages},
                    {"bytes", outcome.sent.bytes},
                    {"seconds", seconds}}) +
         "\n";
}

std::string axis_text(const Job& job) {
  if (job.axis < 0) return "";
  const std::string& name = job.dimensions[job.axis];
  return fmt::format(" along axis {}{}", job.axis, name.empty() ? "" : " (" + io::printable(name) + ")");
}

std::string as_summary(const Request& request, const io::Variable& source, const Job& job,
                       const Outcome& outcome) {
  std::vector<Row> rows;
  rows.reserve(job.results.size());
  for (const Result& result : job.results) {
    rows.push_back(
        {"/" + result.name, shape_text(job.result_shape), fmt::format("offset {:2}", result.offset)});
  }
  const Traffic& sent = outcome.sent;
  return fmt::format("{} of {} ({} {}){}, on {} as {}\n", operation_name(request),
                     io::printable(io::full_name(request.dataset)), shape_text(job.shape),
                     io::type_text(source.type), axis_text(job), counted(world_size(), "rank"),
                     shape_text(outcome.ranks)) +
         fmt::format("wrote {}:\n{}", io::printable(request.out), table_text(rows)) +
         fmt::format("sent {} in {} and {}\n", detail::bytes_text(static_cast<double>(sent.bytes)),
                     counted(sent.messages, "message"), counted(sent.exchanges, "exchange")) +
         fmt::format("took {:.3f} s to read, {:.3f} s to {} and {:.3f} s to write\n", outcome.read_seconds,
                     outcome.operation_seconds, request.rotates() ? "rotate" : "slice",
                     outcome.write_seconds);
}

}  // namespace

std::string report(const Request& request, const io::Variable& source, const Job& job,
                   const Outcome& outcome) {
  return (request.json ? as_json : as_summary)(request, source, job, outcome);
}

}  // namespace selvage::command
