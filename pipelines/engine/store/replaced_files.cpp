#include "kiln/pipelines/engine/store/replaced_files.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

Path replaced_folder(const Policy& policy) { return own_folder(policy.folder) / "replaced"; }

Path place_for_copy(const Path& output, const Policy& policy) {
  Path place = replaced_folder(policy);
  for (const Path& part : Path(name_in(policy.folder, output)).relative_path()) {
    if (part != "..") place /= part;
  }
  return place;
}

/// At `name`, or with a number after it if that holds other bytes.
ReplacedFile keep_copy(const OutputSet::Staged& file, const std::string& name) {
  ReplacedFile kept{file.path, name, hash_of_file(file.target).value_or(ContentHash())};
  std::error_code error;
  for (int number = 2; fs::exists(fs::symlink_status(kept.copy, error)); ++number) {
    kept.is_new_copy = hash_of_file(kept.copy) != kept.hash;
    if (!kept.is_new_copy) return kept;
    kept.copy = fmt::format("{}{}{}", name, name.ends_with(".bak") ? "" : ".", number);
  }
  fs::create_directories(kept.copy.parent_path(), error);
  fs::create_hard_link(file.target, kept.copy, error);
  if (error) fs::copy_file(file.target, kept.copy, error);
  if (error) {
    fail(ErrorKind::io, "{}: the file that lies there cannot be kept as '{}': {}",
         file.path.string(), kept.copy.string(), error.message());
  }
  return kept;
}

void discard(const ReplacedFile& file, const Policy& policy) {
  std::error_code ignored;
  if (!file.is_new_copy || !fs::remove(file.copy, ignored) || policy.staging.empty()) return;
  const Path own = own_folder(policy.folder);
  remove_empty_folders(own, file.copy.parent_path().lexically_relative(own));
}

}  // namespace

void fail_if_reads_are_replaced(const OutputSet& outputs, std::span<const Path> reads,
                                const FileSource& source) {
  std::unordered_map<uint64_t, const Path*> by_inode;
  for (const OutputSet::Staged& file : outputs.staged()) {
    if (const FileStatus old = status_of(file.target); old.exists())
      by_inode[old.inode] = &file.path;
  }
  for (const Path& read : by_inode.empty() ? std::span<const Path>() : reads) {
    std::vector<Path> files = source.holders(read);
    files.push_back(read);
    for (const Path& file : files) {
      const auto output = by_inode.find(status_of(file).inode);
      // Of two hard links, one can be replaced without harm to the other.
      if (output != by_inode.end() && fold_case(source.real(file).native()) ==
                                          fold_case(source.real(*output->second).native())) {
        fail(ErrorKind::invalid,
             "{}: this output would replace a file that the job reads; write it elsewhere or under "
             "another name",
             output->second->string());
      }
    }
  }
}

std::vector<ReplacedFile> commit_keeping_replaced_files(OutputSet& outputs, const Task& task,
                                                        const Recipe& recipe,
                                                        const FileSource& source) {
  const Policy& policy = task.policy;
  std::unordered_map<std::string_view, BakeTrace::File> own;
  for (size_t i = 0; task.last && i < task.last->written.size(); ++i) {
    own[task.last->written[i]] = task.last->trace.outputs.at(i);
  }
  const auto is_own = [&](const Path& path) {
    const auto last = own.find(name_in(policy.folder, path));
    return last != own.end() && compare_output(source, path, last->second).empty();
  };
  std::vector<ReplacedFile> kept;
  try {
    for (const OutputSet::Staged& file : outputs.staged()) {
      const bool has_log = !policy.staging.empty();
      // Nobody has typed the name that a pattern gives a preview, and it may be a model's texture.
      const bool may_be_read = policy.has_several_jobs && recipe.output != Recipe::Output::folder &&
                               file.path != task.job.output;
      if (!has_log && recipe.needs_backup == nullptr && !may_be_read) continue;
      if (!source.exists(file.target) || is_own(file.path) || file.is_in_place()) continue;
      if (has_log) {
        kept.push_back(keep_copy(file, place_for_copy(file.path, policy)));
        continue;
      }
      const bool is_needed =
          recipe.needs_backup != nullptr && recipe.needs_backup(task.job, file.path);
      if (!is_needed && !may_be_read) continue;
      kept.push_back(keep_copy(file, file.path.string() + ".bak"));
      kept.back().is_precaution = !is_needed;
    }
    outputs.commit();
  } catch (...) {
    for (const ReplacedFile& file : kept) discard(file, policy);
    throw;
  }
  return kept;
}

Warnings review_replaced_files(std::vector<ReplacedFile> files, const Policy& policy, BuildLog& log,
                               const std::function<bool(const Path&)>& was_read) {
  constexpr size_t most_named = 20;
  std::ranges::sort(files, {}, &ReplacedFile::path);
  Warnings warnings;
  std::vector<std::string> names;
  for (const ReplacedFile& file : files) {
    if ((file.is_precaution && !was_read(file.path)) ||
        log.has_written(name_in(policy.folder, file.path), file.hash)) {
      discard(file, policy);
    } else if (policy.staging.empty()) {
      warnings.push_back(fmt::format("{}: it held another file, which is now '{}'",
                                     file.path.string(), file.copy.string()));
    } else {
      names.push_back(file.path);
    }
  }
  if (names.empty()) return warnings;
  const size_t count = names.size();
  names.resize(std::min(count, most_named));
  if (count > most_named) names.push_back(fmt::format("{} more", count - most_named));
  return {
      fmt::format("replaced {} that Kiln had not written, or edited since, and kept {} in '{}': {}",
                  counted(count, "file"), count == 1 ? "it" : "them",
                  tidy_path(replaced_folder(policy)).string(), list_in_words(names, "and"))};
}

}  // namespace kiln
