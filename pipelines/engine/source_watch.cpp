#include "kiln/pipelines/engine/source_watch.hpp"

#include <algorithm>

#include "kiln/formats/files/spelling.hpp"
#include "kiln/formats/os/path_text.hpp"
#include "kiln/pipelines/recipe/input_search.hpp"

namespace kiln {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Kind = FolderEvents::Event::Kind;

/// One save is often several steps, and an export several files.
constexpr auto pause_after_save = 15ms;
/// For a file that is still open. A new link is never closed.
constexpr auto pause_in_writing = 300ms;
/// So that a file which is written without end holds up no others.
constexpr auto longest_delay = 2s;

bool is_step(std::string_view name) { return name.empty() || name == "." || name == ".."; }

}  // namespace

void SourceWatch::begin(const Path& manifest) {
  begun_ = next_file_date();
  real_.emplace(source_);
  by_path_.clear();
  own_.clear();
  own_trees_.clear();
  for (auto& [watch, folder] : folders_) folder.is_in_use = false;
  add_file(manifest);
  // Nothing has been read yet.
  for (auto& [watch, folder] : folders_) folder.is_late = false;
  changed_.clear();
}

void SourceWatch::add(const Plan& plan, const BuildSettings& settings) {
  for (const Path& tree : {own_folder(plan.project.folder), settings.cache}) {
    if (tree.empty()) continue;
    own_trees_.push_back(source_.real(tree) / "");
    add_own(source_.real(tree));
  }
  for (const Path& report : settings.reports) add_own(report);
  for (const Path& path : plan.sources) add_source(path, true);
}

void SourceWatch::add(const ReadRecord& record) {
  for (const ReadRecord::File& file : record.files) add_file(file.path);
  for (const ReadRecord::File& folder : record.listings) add_source(folder.path, true);
  for (const Path& path : record.misses) add_source(path, true);
}

void SourceWatch::add_refused(const Plan& plan) {
  for (const Request& request : plan.requests) {
    const auto add_named = [&](const Path& path) {
      add_tree(path, request.recipe->input_extensions, plan);
    };
    for (const Request::Pattern& pattern : request.inputs) {
      for (const Input& input : pattern.found) add_named(input.path);
    }
    request.options.for_each_path(options_of(*request.recipe),
                                  [&](const OptionSpec& option, const std::string& path) {
                                    if (option.kind != OptionKind::output_path)
                                      add_named(tidy_path(request.read_base / path));
                                  });
  }
}

void SourceWatch::add(const BuildResult& built) {
  std::vector<const JobResult*> results;
  results.reserve(built.jobs.size() + built.unlisted.size());
  for (const EndedJob& ended : built.jobs) results.push_back(&ended.result);
  for (const JobResult& result : built.unlisted) results.push_back(&result);
  for (const JobResult* result : results) {
    for (const JobResult::Output& output : result->outputs) add_own(output.path);
  }
  for (const JobResult* result : results) {
    for (const Path& path : result->reads) add_file(path);
    for (const Path& path : result->misses) add_file(path);
    for (const Path& path : result->listings) add_source(path, true);
  }
  // A job that crashed, or never ran, has not said what it reads.
  for (const auto& [job, recipe, result, platform] : built.jobs) {
    if (result.is_done()) continue;
    for (const Path& path : planned_reads(*recipe, job)) add_file(path);
  }
  std::erase_if(folders_, [&](const auto& entry) {
    if (!entry.second.is_in_use) events_.unwatch(entry.first);
    return !entry.second.is_in_use;
  });
}

/// With the folders on the way to it, any of which may be renamed, or be yet to come.
SourceWatch::Folder* SourceWatch::watch_folder(const std::string& path) {
  if (const auto [known, is_new] = by_path_.try_emplace(path); !is_new) return known->second;
  if (path.size() > 1) add_file(std::string_view(path).substr(0, path.size() - 1));
  const std::optional<Watch> watch = events_.watch(path);
  if (!watch) {
    const std::optional<Path> spelt = source_.find_any_case(tidy_path(path));
    const bool is_other = spelt && *spelt != tidy_path(path);
    return by_path_[path] = is_other ? watch_folder(*spelt / "") : nullptr;
  }
  const auto [entry, is_new] = folders_.try_emplace(*watch);
  Folder& folder = entry->second;
  if (!folder.is_in_use) {
    const std::vector<std::string> links = source_.links_in(path);
    folder.path = path;
    folder.real = source_.real(path) / "";
    folder.links = {links.begin(), links.end()};
    folder.is_late = is_new;
    folder.is_in_use = true;
  }
  return by_path_[path] = &folder;
}

void SourceWatch::add_entry(Folder& folder, std::string_view name) {
  const std::string path = folder.path + std::string(name);
  if (folder.names.insert(plain_spelling(name)).second && folder.is_late) check_date(path);
  if (folder.links.erase(std::string(name)) == 0) return;
  std::error_code gone;
  const Path target = std::filesystem::read_symlink(path, gone);
  if (!gone) add_file(tidy_path(folder.path / target));
}

void SourceWatch::add_source(const Path& path, bool is_listed) {
  const std::string_view name = name_part(path.native());
  if (!is_step(name) && is_own(real_->of(path)) && !source_.is_folder(path)) return;
  if (Folder* folder = watch_folder(std::string(folder_part(path.native())))) {
    if (!is_step(name)) add_entry(*folder, name);
  } else if (const std::vector<Path> holders = source_.holders(path); holders.size() > 1) {
    add_file(holders.back());  // The part of an archive.
  }
  if (!is_listed || status_of(path).kind != FileStatus::Kind::folder) return;
  Folder* folder = watch_folder(path / "");
  if (folder == nullptr) return;
  if (!std::exchange(folder->is_listed, true) && folder->is_late) check_date(path);
  // A link that leads nowhere may yet lead to a folder of sources.
  for (const std::string& link : std::vector(folder->links.begin(), folder->links.end())) {
    if (!link.starts_with('.') && !source_.exists(path / link)) add_entry(*folder, link);
  }
}

void SourceWatch::add_tree(const Path& path, std::span<const std::string_view> extensions,
                           const Plan& plan) {
  add_source(path, true);
  if (status_of(path).kind != FileStatus::Kind::folder) return;
  FileReader files(source_);
  std::vector<std::string> names;
  try {
    names = InputSearch(files, plan.project.folder).find(path, "**", extensions);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the record has the folder at fault.
  }
  add(files.record());
  for (const std::string& name : names) add_file(path / name);
}

void SourceWatch::add_own(const Path& path) {
  std::string real = real_->through_link(path);
  while (own_.insert(real).second && !real.empty()) real.resize(real.rfind('/'));
}

bool SourceWatch::is_own(const std::string& real) const {
  return own_.contains(real) ||
         std::ranges::any_of(own_trees_, [&](const auto& tree) { return real.starts_with(tree); });
}

/// A file that has gone has no date, but its folder has a new one.
void SourceWatch::check_date(const std::string& path) {
  const Path dated = status_of(path).exists() ? path : folder_part(path);
  if (status_of(dated).status_changed >= begun_ && !is_own(source_.real(dated))) {
    changed_.insert(path);
  }
}

bool SourceWatch::matters(const FolderEvents::Event& event) const {
  const auto found = folders_.find(event.watch);
  if (found == folders_.end()) return false;
  const Folder& folder = found->second;
  if (event.name.empty()) return event.kind == Kind::removed;
  if (is_own(folder.real + event.name)) return false;
  if (folder.names.contains(plain_spelling(event.name))) return true;
  const bool comes_or_goes =
      event.kind == Kind::created || event.kind == Kind::moved_in || event.kind == Kind::removed;
  return comes_or_goes && folder.is_listed && !event.name.starts_with('.');
}

std::set<Path> SourceWatch::await_change() {
  std::set<std::pair<Watch, std::string>> open;
  std::optional<Clock::time_point> first;
  Clock::time_point last = Clock::now();
  if (!changed_.empty()) first = last;
  while (true) {
    std::optional<std::chrono::milliseconds> left;
    if (first) {
      const auto pause = open.empty() ? pause_after_save : pause_in_writing;
      left = ceil<std::chrono::milliseconds>(std::min(last + pause, *first + longest_delay) -
                                             Clock::now());
      if (left <= 0ms) return std::exchange(changed_, {});
    }
    for (const FolderEvents::Event& event : events_.await(left)) {
      const std::pair file(event.watch, event.name);
      if (event.kind != Kind::lost && !matters(event) && !open.contains(file)) continue;
      last = Clock::now();
      first = first.value_or(last);
      if (event.kind == Kind::lost) continue;
      changed_.insert(tidy_path(folders_.at(event.watch).path + event.name));
      if (event.kind == Kind::written || (event.kind == Kind::created && !event.is_folder)) {
        open.insert(file);
      } else if (event.kind != Kind::status) {
        open.erase(file);
      }
    }
  }
}

}  // namespace kiln
