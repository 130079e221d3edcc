#include <cmath>
#include <unordered_set>

#include "kiln/pipelines/engine/reports/reports.hpp"

namespace kiln {
namespace {

Json describe(const Job& job, const JobResult& result) {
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
  return Json::Object{{"tool", job.recipe->name},
                      {"status", name_of(result.status)},
                      {"reason", result.reason.empty() ? Json() : result.reason},
                      {"inputs", inputs},
                      {"outputs", outputs},
                      {"warnings", Json::array_of(result.warnings)},
                      {"error", error},
                      {"stats", result.stats()},
                      {"seconds", std::round(result.seconds * 1e4) / 1e4}};
}

void append_indented(std::string& text, const Json& value, size_t indent) {
  for (const char letter : value.dump(2)) {
    text += letter;
    if (letter == '\n') text.append(indent, ' ');
  }
}

}  // namespace

std::string make_json_report(const Plan& plan, const RunResult& run) {
  // Job by job, since a tree of them all would take several times the memory of its text.
  std::string text = "{\n  \"version\": 1,\n  \"jobs\": [";
  for (size_t i = 0; i < run.jobs.size(); ++i) {
    text += i == 0 ? "\n    " : ",\n    ";
    append_indented(text, describe(plan.jobs[i], run.jobs[i]), 4);
  }
  text += run.jobs.empty() ? "]" : "\n  ]";

  Json removed = Json::Array();
  for (const Path& path : run.removed) removed.push_back(path.string());
  Json::Object rest{{"removed", removed}, {"warnings", Json::array_of(run.warnings)}};
  rest.insert(rest.end(), plan.findings.begin(), plan.findings.end());
  for (const auto& [key, value] : rest) {
    text += fmt::format(",\n  {}: ", Json(key).dump());
    append_indented(text, value, 2);
  }
  return text + "\n}\n";
}

}  // namespace kiln
