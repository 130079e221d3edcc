#include "kiln/pipelines/engine/schedule.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "kiln/core/text.hpp"
#include "kiln/formats/os/path_text.hpp"
#include "kiln/pipelines/engine/real_paths.hpp"

namespace kiln {
namespace {

/// Who writes each file, however its path is spelt.
class Writers {
 public:
  struct Writer {
    std::optional<size_t> job;  ///< Empty for the call itself.
    Path path;
  };

  explicit Writers(std::span<const Job> jobs) : jobs_(jobs) {}

  void add(const Writer& writer) {
    const auto [entry, is_new] = by_key_.try_emplace(key(writer.path), writer);
    if (is_new) return;
    const Writer& other = entry->second;
    if (other.job == writer.job) refuse("two outputs are both named '{}'", writer.path.string());
    const bool same_case = real_path(other.path) == real_path(writer.path);
    refuse(
        "{} and {} would both write '{}'{}; leave one out, or put {{dir}} or {{ext}} in the "
        "output's name",
        describe(other), describe(writer), writer.path.string(),
        same_case ? "" : " where letter case does not count");
  }

  const Writer* find(const Path& path) {
    const auto entry = by_key_.find(key(path));
    return entry == by_key_.end() ? nullptr : &entry->second;
  }

  /// A file cannot also be the folder of another.
  void refuse_files_as_folders() const {
    std::unordered_set<std::string_view> folders;
    for (const auto& [name, writer] : by_key_) {
      for (std::string_view above = name;
           (above = above.substr(0, above.rfind('/'))).find('/') != std::string_view::npos;) {
        if (!folders.insert(above).second) break;
        const auto other = by_key_.find(std::string(above));
        if (other == by_key_.end() || is_folder(other->second)) continue;
        refuse("'{}' would be both a file and the folder of '{}'", other->second.path.string(),
               writer.path.string());
      }
    }
  }

  /// The job that writes this file, or a folder that it lies in.
  std::optional<size_t> job_for(const Path& path) {
    for (Path at = path; at.has_relative_path(); at = at.parent_path()) {
      if (const Writer* writer = find(at)) return writer->job;
    }
    return std::nullopt;
  }

 private:
  bool is_folder(const Writer& writer) const {
    return writer.job && jobs_[*writer.job].recipe->output == Recipe::Output::folder;
  }

  std::string describe(const Writer& writer) const {
    if (!writer.job) return "a report or depfile";
    const Job& job = jobs_[*writer.job];
    return fmt::format("{} of '{}'", job.recipe->name, job.name);
  }

  std::string key(const Path& path) {
    std::error_code ignored;
    return fold_case(std::filesystem::is_symlink(path, ignored) ? real_path(path).native()
                                                                : real_.of(path));
  }

  std::span<const Job> jobs_;
  std::unordered_map<std::string, Writer> by_key_;
  RealPaths real_;
};

void refuse_if_replaced(const Path& input, Writers& writers) {
  const Writers::Writer* writer = writers.find(input);
  std::error_code ignored;
  if (writer != nullptr && (real_path(input) == real_path(writer->path) ||
                            std::filesystem::equivalent(input, writer->path, ignored))) {
    refuse("the output '{}' would replace an input; write it elsewhere or under another name",
           writer->path.string());
  }
}

/// An archive is an input too. Its entries are many, and one of each folder tells enough.
void refuse_if_archives_replaced(std::span<const Job> jobs, Writers& writers) {
  std::unordered_set<std::string_view> folders;
  for (const Job& job : jobs) {
    for (const Path& input : job.inputs) {
      if (!job.awaited.empty() || !folders.insert(folder_part(input.native())).second) continue;
      for (const Path& archive : files_holding(input)) refuse_if_replaced(archive, writers);
    }
  }
}

std::vector<size_t> find_needs(const Job& job, Writers& writers) {
  std::vector<size_t> needs;
  std::unordered_set<std::string_view> awaited;
  for (const Path& path : job.awaited) awaited.insert(path.native());
  for (const Path& path : planned_reads(job)) {
    if (!awaited.contains(path.native())) {
      refuse_if_replaced(path, writers);
    } else if (const std::optional<size_t> writer = writers.job_for(path)) {
      needs.push_back(*writer);
    } else {
      refuse("no job writes '{}', which {} is to read", path.string(), job.recipe->name);
    }
  }
  return needs;
}

std::vector<std::vector<size_t>> sort_into_stages(std::span<const Job> jobs,
                                                  const std::vector<std::vector<size_t>>& needs) {
  std::vector<std::vector<size_t>> stages;
  std::vector<bool> done(jobs.size());
  for (size_t left = jobs.size(); left > 0; left -= stages.back().size()) {
    std::vector<size_t>& stage = stages.emplace_back();
    for (size_t i = 0; i < jobs.size(); ++i) {
      if (!done[i] && std::ranges::all_of(needs[i], [&](size_t need) { return done[need]; })) {
        stage.push_back(i);
      }
    }
    if (stage.empty()) {
      const Job& stuck = jobs[std::find(done.begin(), done.end(), false) - done.begin()];
      refuse("jobs wait for each other's outputs in a cycle, so '{}' can never be written",
             stuck.output.string());
    }
    for (const size_t i : stage) done[i] = true;
  }
  return stages;
}

}  // namespace

Schedule make_schedule(const Plan& plan, std::span<const Path> extra_writes) {
  Writers writers(plan.jobs);
  for (size_t i = 0; i < plan.jobs.size(); ++i) {
    for (const Path& path : planned_writes(plan.jobs[i])) writers.add({i, path});
  }
  for (const Path& path : extra_writes) writers.add({std::nullopt, path});
  writers.refuse_files_as_folders();
  for (const Path& source : plan.sources) {
    if (!disk().is_folder(source)) refuse_if_replaced(source, writers);
  }
  refuse_if_archives_replaced(plan.jobs, writers);
  Schedule schedule;
  for (const Job& job : plan.jobs) schedule.needs.push_back(find_needs(job, writers));
  schedule.stages = sort_into_stages(plan.jobs, schedule.needs);
  return schedule;
}

}  // namespace kiln
