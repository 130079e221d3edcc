#include "kiln/pipelines/engine/store/memo.hpp"

#include <algorithm>

#include "kiln/formats/files/spelling.hpp"

namespace kiln {

Memo make_memo(const Bake& bake, const JobNames& names) {
  Memo memo{.stats_text = bake.stats.dump()};
  std::vector<Path> paths = names.files();
  const ReadRecord& record = bake.files.record();
  // A fixed path may have been reached from the job's own files as well, so it goes by both names.
  const auto names_of = [&](const Path& path) {
    paths.push_back(path);
    std::vector<std::string> both{names.name_of(path)};
    if (std::ranges::count(record.fixed, path) > 0 && both.front() != JobNames::fixed_name(path)) {
      both.push_back(JobNames::fixed_name(path));
    }
    return both;
  };
  for (const ReadRecord::File& file : record.files) {
    for (std::string& name : names_of(file.path)) {
      memo.reads.push_back({.name = std::move(name), .hash = file.hash, .stamp = file.stamp});
    }
  }
  for (const Path& path : record.misses)
    std::ranges::move(names_of(path), std::back_inserter(memo.misses));
  // A recipe may look at a part of its input, such as an archive's directory, without reading it.
  // Nothing would then tell of a change, so the job is never taken to be up to date.
  if (bake.job.recipe->output == Recipe::Output::none && record.files.empty()) {
    memo.misses.push_back(names.name_of(bake.input()));
  }
  std::vector<OutputSet::Staged> outputs = bake.outputs.staged();
  // These may be staged by several threads, in any order.
  if (!bake.job.output_files.empty()) std::ranges::sort(outputs, {}, &OutputSet::Staged::path);
  for (const OutputSet::Staged& file : outputs) {
    if (!names.may_write(file.path)) {
      fail(ErrorKind::internal, "'{}' is not among the planned outputs", file.path.string());
    }
    memo.outputs.push_back({names.name_of(file.path), file.hash, file.size});
    paths.push_back(file.path);
  }
  for (const std::string& text : bake.warnings)
    memo.warnings.push_back(names.with_names(text, paths));
  return memo;
}

JobResult replay(const Memo& memo, const JobNames& names, Status status) {
  JobResult result{.status = status, .stats_text = memo.stats_text};
  for (const Memo::File& file : memo.reads) result.reads.push_back(names.path_of(file.name));
  for (const std::string& name : memo.misses) result.misses.push_back(names.path_of(name));
  for (const Memo::File& file : memo.outputs) {
    result.outputs.push_back({names.path_of(file.name), file.size});
  }
  for (const std::string& text : memo.warnings) result.warnings.push_back(names.with_paths(text));
  return result;
}

const ReadRecord::File* Probe::find(const Path& path) {
  const auto [entry, is_new] = found_.try_emplace(path.native());
  std::optional<ReadRecord::File>& file = entry->second;
  if (is_new) file = files_.peek(path);
  return file ? &*file : nullptr;
}

std::string Probe::compare(const Path& path, Memo::File& known) {
  if (still_has(path, known.stamp)) found_[path.native()] = {path, known.hash, known.stamp};
  const ReadRecord::File* file = find(path);
  if (file == nullptr || file->hash != known.hash) {
    return fmt::format("'{}' {}", path.string(), file == nullptr ? "is gone" : "has changed");
  }
  known.stamp = file->stamp;
  return {};
}

bool Probe::has_any_case(const Path& path) {
  const auto [entry, is_new] = folded_listings_.try_emplace(path.parent_path().native());
  if (const auto folder = is_new ? disk().find_any_case(path.parent_path()) : std::nullopt) {
    for (const FileSource::Entry& each : disk().list(*folder)) {
      entry->second.insert(plain_spelling(each.name));
    }
  }
  return entry->second.contains(plain_spelling(path.filename().native()));
}

bool Probe::is_still_missing(const Path& path, std::span<const Path> found) try {
  if (!has_any_case(path)) return true;
  const std::optional<Path> spelt = disk().find_any_case(path);
  return !spelt || (spelt != path && std::ranges::count(found, *spelt) > 0);
} catch (const Error&) {
  return false;
}

std::string compare_output(const Path& path, Memo::File& written) {
  FileReader files;
  return Probe(files).compare(path, written);
}

}  // namespace kiln
