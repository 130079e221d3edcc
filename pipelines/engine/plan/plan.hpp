#pragma once

#include "kiln/pipelines/engine/plan/request.hpp"
#include "kiln/pipelines/engine/store/build_log.hpp"

namespace kiln {

/// All that one call is to do.
struct Plan {
  Project project;
  std::vector<Request> requests;
  /// Each has the folder of its name. The outputs and records of those left out stay as they are.
  std::vector<std::string> platforms;
  std::vector<std::string> platforms_left_out;
  std::vector<Job> jobs;  ///< Further ones, which are ready as they are.
  /// The name for a preview of each job that names none of its own. Empty for none.
  std::string preview;
  /// What the requests were made from: a manifest, and the folders that were searched.
  std::vector<Path> sources;
  Warnings warnings;

  /// Empty if it has none.
  std::string_view platform_of(const Job& job) const {
    return job.request < requests.size() ? requests[job.request].platform : std::string_view();
  }

  /// "job 2 (normal) for 'web'". Empty for a command line.
  std::string label_of(size_t request) const {
    if (request >= requests.size()) return "";
    const Request& named = requests[request];
    return named.label + (named.platform.empty() ? "" : " for '" + named.platform + "'");
  }

  /// What messages about a request start with, if anything: "kiln.json: job 2 (normal): ".
  std::string context_of(size_t request) const { return context_of(label_of(request)); }
  std::string context_of(const std::string& label) const {
    if (project.manifest.empty() || label.empty()) return "";
    return fmt::format("{}: {}: ", project.manifest.string(), label);
  }

  [[noreturn]] void refuse_request(size_t request, std::string_view why) const {
    refuse("{}{}", context_of(request), why);
  }

  void note_sources(const ReadRecord& record) {
    for (const ReadRecord::File& file : record.files) sources.push_back(file.path);
    for (const ReadRecord::File& folder : record.listings) sources.push_back(folder.path);
    sources.insert(sources.end(), record.misses.begin(), record.misses.end());
  }
};

}  // namespace kiln
