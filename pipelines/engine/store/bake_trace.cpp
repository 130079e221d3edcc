#include "kiln/pipelines/engine/store/bake_trace.hpp"

#include <algorithm>

namespace kiln {

void BakeTrace::forget_stamps() {
  for (File& file : reads) file.stamp = no_stamp;
  for (File& file : outputs) file.stamp = no_stamp;
}

BakeTrace trace_of(const Bake& bake, const PortablePaths& paths) {
  BakeTrace trace{.stats_text = bake.stats.dump()};
  std::vector<Path> mentioned = paths.files();
  const ReadRecord& record = bake.files.record();
  // A fixed path may have been reached from the job's own files as well, so it goes by both names.
  const auto names_of = [&](const Path& path) {
    mentioned.push_back(path);
    std::vector<std::string> both{paths.name_of(path)};
    if (std::ranges::count(record.fixed, path) > 0 &&
        both.front() != PortablePaths::fixed_name(path)) {
      both.push_back(PortablePaths::fixed_name(path));
    }
    if (const auto other = paths.name_among_outputs(path); other && *other != both.front()) {
      both.push_back(*other);
    }
    return both;
  };
  for (const ReadRecord::File& file : record.files) {
    for (std::string& name : names_of(file.path)) {
      trace.reads.push_back({.name = std::move(name), .hash = file.hash, .stamp = file.stamp});
    }
  }
  for (const Path& path : record.misses)
    std::ranges::move(names_of(path), std::back_inserter(trace.misses));
  trace.is_complete = record.listings.empty();
  std::vector<OutputSet::Staged> outputs = bake.outputs.staged();
  // These may be staged by several threads, in any order.
  if (!bake.job.outputs.empty()) std::ranges::sort(outputs, {}, &OutputSet::Staged::path);
  for (const OutputSet::Staged& file : outputs) {
    if (!paths.may_write(file.path)) {
      fail(ErrorKind::internal, "'{}' is not among the planned outputs", file.path.string());
    }
    trace.outputs.push_back({paths.name_of(file.path), file.hash, file.size});
    mentioned.push_back(file.path);
  }
  for (const std::string& text : bake.warnings)
    trace.warnings.push_back(paths.with_names(text, mentioned));
  return trace;
}

JobResult replay(const BakeTrace& trace, const PortablePaths& paths, Status status) {
  JobResult result{.status = status, .stats_text = trace.stats_text};
  for (const BakeTrace::File& file : trace.reads) result.reads.push_back(paths.path_of(file.name));
  for (const std::string& name : trace.misses) result.misses.push_back(paths.path_of(name));
  for (const BakeTrace::File& file : trace.outputs) {
    result.outputs.push_back({paths.path_of(file.name), file.size});
  }
  for (const std::string& text : trace.warnings) result.warnings.push_back(paths.with_paths(text));
  return result;
}

const ReadRecord::File* Probe::find(const Path& path) {
  const auto [entry, is_new] = found_.try_emplace(path.native());
  std::optional<ReadRecord::File>& file = entry->second;
  if (is_new) file = files_.peek(path);
  return file ? &*file : nullptr;
}

std::string Probe::compare(const Path& path, BakeTrace::File& known) {
  if (!files_.is_hidden(path) && source().still_has(path.native(), known.stamp))
    found_[path.native()] = {path, known.hash, known.stamp};
  const ReadRecord::File* file = find(path);
  if (file == nullptr || file->hash != known.hash) {
    return fmt::format("'{}' {}", path.string(), file == nullptr ? "is gone" : "has changed");
  }
  known.stamp = file->stamp;
  return {};
}

bool Probe::is_still_missing(const Path& path, std::span<const Path> found) const {
  const std::optional<Path> spelt = source().find_any_case(path);
  return !spelt || files_.is_hidden(*spelt) ||
         (spelt != path && std::ranges::count(found, *spelt) > 0);
}

std::string compare_output(const FileSource& source, const Path& path, BakeTrace::File& written) {
  FileReader files(source);
  return Probe(files).compare(path, written);
}

}  // namespace kiln
