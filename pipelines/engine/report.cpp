#include "kiln/pipelines/engine/report.hpp"

#include <algorithm>
#include <cmath>

namespace kiln {
namespace {

Json list_paths(std::span<const Path> paths) {
  Json::Array names;
  for (const Path& path : paths) names.emplace_back(path.string());
  return names;
}

Json describe(const Job& job, const JobResult& result) {
  std::vector<Path> inputs = job.inputs;
  for (const ReadRecord::File& file : result.reads.files) {
    if (std::ranges::count(inputs, file.path) == 0) inputs.push_back(file.path);
  }
  Json error;
  if (result.error) {
    error =
        Json::Object{{"kind", name_of(result.error->kind())}, {"message", result.error->what()}};
  }
  return Json::Object{{"tool", job.recipe->name},
                      {"status", name_of(result.status)},
                      {"inputs", list_paths(inputs)},
                      {"outputs", list_paths(result.outputs)},
                      {"warnings", Json::array_of(result.warnings)},
                      {"error", error},
                      {"stats", result.stats},
                      {"seconds", std::round(result.seconds * 1e4) / 1e4}};
}

}  // namespace

std::string_view name_of(Status status) {
  switch (status) {
    case Status::baked: return "baked";
    case Status::failed: return "failed";
    case Status::skipped: break;
  }
  return "skipped";
}

Json make_report(const Plan& plan, std::span<const JobResult> results) {
  Json report = Json::Object{{"version", 1}, {"jobs", Json::Array()}};
  for (size_t i = 0; i < results.size(); ++i)
    report["jobs"].push_back(describe(plan.jobs[i], results[i]));
  report["warnings"] = Json::array_of(plan.warnings);
  for (const auto& [key, value] : plan.findings) report[key] = value;
  return report;
}

}  // namespace kiln
