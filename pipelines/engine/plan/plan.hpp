#pragma once

#include "kiln/pipelines/engine/plan/request.hpp"
#include "kiln/pipelines/engine/store/build_log.hpp"

namespace kiln {

/// All that one call is to do.
struct Plan {
  Project project;
  std::vector<Request> requests;
  std::vector<Job> jobs;  ///< Further ones, which are ready as they are.
  /// The name for a preview of each job that names none of its own. Empty for none.
  std::string preview;
  /// What the requests were made from: a manifest, and the folders that were searched.
  std::vector<Path> sources;
  Warnings warnings;

  /// What messages about a request start with, if anything: "kiln.json: job 2 (normal): ".
  std::string context_of(size_t request) const {
    if (project.manifest.empty() || request >= requests.size()) return "";
    return fmt::format("{}: {}: ", project.manifest.string(), requests[request].label);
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
