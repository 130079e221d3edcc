#include <cmath>
#include <unordered_set>

#include "kiln/pipelines/engine/reports/reports.hpp"
#include "kiln/pipelines/engine/reports/totals.hpp"

namespace kiln {
namespace {

Json describe(const EndedJob& ended) {
  const auto& [job, recipe, result, platform] = ended;
  Json inputs = Json::Array();
  std::unordered_set<std::string_view> listed;
  for (const Path& path : job.inputs) {
    inputs.push_back(path.string());
    listed.insert(path.native());
  }
  for (const Path& path : result.reads) {
    if (listed.insert(path.native()).second) inputs.push_back(path.string());
  }
  Json outputs = Json::Array();
  for (const JobResult::Output& output : result.outputs) outputs.push_back(output.path.string());
  Json error;
  if (result.error) {
    error = Json::Object{{"kind", name_of(result.error->kind)}, {"message", result.error->message}};
  }
  Json described = Json::Object{{"tool", job.tool},
                                {"status", name_of(result.status)},
                                {"reason", result.reason.empty() ? Json() : result.reason},
                                {"inputs", inputs},
                                {"outputs", outputs},
                                {"warnings", Json::array_of(result.warnings)},
                                {"error", error},
                                {"stats", result.stats()},
                                {"seconds", std::round(result.seconds * 1e4) / 1e4}};
  if (!platform.empty()) described["platform"] = platform;
  return described;
}

Json describe(const Total& total) {
  return Json::Object{{"files", total.files}, {"bytes", total.bytes}};
}

Json describe(const ToolTotals& totals) {
  Json described = describe(totals.all);
  Json& tools = described["tools"] = Json::Object();
  for (const auto& [tool, total] : totals.tools) tools[tool] = describe(total);
  return described;
}

/// For findings of several expansions: lists are joined, and of other values the first stands.
void merge(Json& into, const Json& more) {
  if (into.is_null()) {
    into = more;
  } else if (into.is_object() && more.is_object()) {
    for (const auto& [key, value] : more.object()) merge(into[key], value);
  } else if (into.is_array()) {
    for (const Json& item : more.items()) into.push_back(item);
  }
}

void append_indented(std::string& text, const Json& value, size_t indent) {
  for (const char letter : value.dump(2)) {
    text += letter;
    if (letter == '\n') text.append(indent, ' ');
  }
}

}  // namespace

std::string make_json_report(const BuildResult& built) {
  // Job by job, since a tree of them all would take several times the memory of its text.
  std::string text = "{\n  \"version\": 1,\n  \"jobs\": [";
  for (size_t i = 0; i < built.jobs.size(); ++i) {
    text += i == 0 ? "\n    " : ",\n    ";
    append_indented(text, describe(built.jobs[i]), 4);
  }
  text += built.jobs.empty() ? "]" : "\n  ]";

  Json removed = Json::Array();
  for (const Path& path : built.removed) removed.push_back(path.string());
  Json rest = Json::Object{{"removed", removed}, {"warnings", Json::array_of(built.warnings)}};
  rest["totals"] = describe(totals_of(built));
  for (const std::string& name : built.platforms) {
    rest["platforms"][name] = describe(totals_of(built, name));
  }
  for (const std::string& findings : built.findings) merge(rest, Json::parse(findings));
  for (const auto& [key, value] : rest.object()) {
    text += fmt::format(",\n  {}: ", Json(key).dump());
    append_indented(text, value, 2);
  }
  return text + "\n}\n";
}

}  // namespace kiln
