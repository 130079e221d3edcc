#include "kiln/pipelines/engine/cache/leftovers.hpp"

#include <unistd.h>

#include <algorithm>

#include "kiln/pipelines/engine/request.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

bool stays_inside(const Path& relative) {
  return relative.is_relative() &&
         std::find(relative.begin(), relative.end(), "..") == relative.end();
}

bool is_as_written(const Path& path, const Memo::File& written) {
  FileReader files;
  Probe probe(files);
  probe.expect(path, written);
  const ReadRecord::File* file = probe.find(path);
  return file != nullptr && file->hash == written.hash;
}

void remove_empty_folders(const Path& root, Path below) {
  while (!below.empty() && rmdir((root / below).c_str()) == 0) below = below.parent_path();
}

}  // namespace

bool Leftovers::is_in_use(const Path& path) {
  if (!in_use_) {
    in_use_.emplace();
    std::unordered_map<std::string, Path> real_folders;
    for (const Job& job : plan_.jobs) {
      for (const std::vector<Path>& files : {planned_reads(job), planned_writes(job)}) {
        for (const Path& file : files) {
          const auto [folder, is_new] = real_folders.try_emplace(file.parent_path().native());
          if (is_new) folder->second = real_path(file.parent_path());
          in_use_->insert(folder->second / file.filename());
        }
      }
    }
  }
  return in_use_->contains(real_path(path.parent_path()) / path.filename());
}

void Leftovers::remove(const Record& old, const std::unordered_set<std::string>& kept,
                       std::string_view within) {
  for (size_t i = 0; i < std::min(old.written.size(), old.memo.outputs.size()); ++i) {
    const std::string& name = old.written[i];
    if (kept.contains(name) || !name.starts_with(within) || !stays_inside(name)) continue;
    const Path path = tidy_path(plan_.folder / name);
    std::error_code error;
    // A link in an output's place is the user's.
    if (!fs::is_regular_file(fs::symlink_status(path, error)) || is_in_use(path)) continue;
    if (!is_as_written(path, old.memo.outputs[i])) {
      warnings_.push_back(fmt::format(
          "{}: no job writes it any more, but it has been edited, so it stays", path.string()));
      continue;
    }
    if (may_remove_ && !fs::remove(path, error)) {
      warnings_.push_back(fmt::format("{}: cannot be removed: {}", path.string(), error.message()));
      continue;
    }
    removed_.push_back(path);
    if (may_remove_) remove_empty_folders(plan_.folder, Path(name).parent_path());
  }
}

void Leftovers::remove_replaced(const Job& job, const Record& old, const Record& now) {
  if (old.written == now.written) return;
  if (!plan_.is_whole_project && job.recipe->output != Recipe::Output::folder) return;
  remove(old, {now.written.begin(), now.written.end()},
         plan_.is_whole_project ? "" : name_in(plan_.folder, job.output) + '/');
}

}  // namespace kiln
