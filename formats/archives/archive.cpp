#include "kiln/formats/archives/archive.hpp"

#include <algorithm>
#include <tuple>

#include "kiln/core/text.hpp"
#include "kiln/formats/files/spelling.hpp"

namespace kiln::archives {
namespace {

/// No file system takes a longer path.
constexpr size_t max_name_bytes = 4096;
/// Over a million entries with usual names.
constexpr uint64_t max_index_bytes = uint64_t{512} << 20;
constexpr uint64_t index_bytes_per_entry = 256;

void check_index_size(uint64_t bytes) {
  if (bytes > max_index_bytes) {
    fail(ErrorKind::limit, "the archive's names take over {} MiB", max_index_bytes >> 20);
  }
}

/// Why an entry of this name, with forward slashes, is left out. Empty if it is not.
std::string_view fault_of(std::string_view name) {
  if (name.size() > max_name_bytes) return "its name is too long";
  if (name.find('\0') != std::string_view::npos) return "its name holds a NUL";
  if (name.starts_with('/') || name.substr(std::min<size_t>(1, name.size())).starts_with(":/")) {
    return "its path is absolute";
  }
  if (std::ranges::count(split(name, '/'), "..") > 0) return "its path leads upwards";
  return {};
}

std::string without_empty_parts(std::string_view name) {
  std::string tidy;
  for (const std::string_view part : split(name, '/')) {
    if (!part.empty() && part != ".") tidy.append(tidy.empty() ? "" : "/").append(part);
  }
  return tidy;
}

std::string as_prefix(std::string_view folder) {
  return folder.empty() ? std::string() : std::string(folder) + '/';
}

}  // namespace

void check_entry_count(uint64_t count) { check_index_size(count * index_bytes_per_entry); }

void Archive::skip(std::string_view name, std::string_view reason) {
  warn(fmt::format("skipped '{}': {}", name.substr(0, 256), reason));
}

void Archive::charge_for(std::string_view name) {
  index_bytes_ += index_bytes_per_entry + 3 * name.size();
  check_index_size(index_bytes_);
}

void Archive::add(std::string name, uint64_t size, size_t record) {
  charge_for(name);
  std::ranges::replace(name, '\\', '/');
  if (const std::string_view fault = fault_of(name); !fault.empty()) return skip(name, fault);
  name = without_empty_parts(name);
  if (name.starts_with("__MACOSX/")) return;  // The Finder's notes, named like the files.
  if (name.empty()) return skip(name, "it has no name");

  const size_t index = entries_.size();
  const auto [exact, is_new] = by_name_.try_emplace(name, index);
  const auto folded = by_folded_name_.try_emplace(plain_spelling(name), index).first;
  if (!is_new) {
    warn(fmt::format("'{}' is stored more than once; the {} counts", name,
                     winner_ == Winner::last ? "last" : "first"));
  }
  if (winner_ == Winner::last) exact->second = folded->second = index;
  for (size_t end = name.rfind('/'); end != std::string::npos; end = name.rfind('/', end - 1)) {
    const std::string_view folder = std::string_view(name).substr(0, end);
    if (!folders_by_folded_name_.try_emplace(plain_spelling(folder), folder).second) break;
    charge_for(folder);
  }
  entries_.push_back({{std::move(name), size}, record});
}

ArchiveListing Archive::listing() const {
  ArchiveListing listing{.format = format_, .warnings = warnings_, .comment = comment_};
  for (const Entry& entry : entries_) {
    if (find(entry.name) == &entry) listing.entries.push_back({entry.name, entry.size});
  }
  return listing;
}

const Archive::Entry* Archive::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &entries_[found->second];
}

bool Archive::has_folder(std::string_view name) const {
  const std::string prefix = as_prefix(name);
  const auto first = by_name_.lower_bound(prefix);
  return name.empty() || (first != by_name_.end() && first->first.starts_with(prefix));
}

std::vector<FileSource::Entry> Archive::list(std::string_view folder) const {
  const std::string prefix = as_prefix(folder);
  std::vector<FileSource::Entry> children;
  auto at = by_name_.lower_bound(prefix);
  while (at != by_name_.end() && at->first.starts_with(prefix)) {
    const size_t slash = at->first.find('/', prefix.size());
    const bool is_folder = slash != std::string::npos;
    children.push_back({at->first.substr(prefix.size(), slash - prefix.size()), is_folder});
    at = is_folder ? by_name_.lower_bound(at->first.substr(0, slash) + char{'/' + 1}) : ++at;
  }
  std::ranges::sort(children, {}, [](const FileSource::Entry& child) {
    return std::tie(child.name, child.is_folder);
  });
  return children;
}

std::optional<std::string> Archive::spelling_of(std::string_view name) const {
  if (find(name) != nullptr || has_folder(name)) return std::string(name);
  const std::string folded = plain_spelling(name);
  if (const auto file = by_folded_name_.find(folded); file != by_folded_name_.end()) {
    return entries_[file->second].name;
  }
  const auto folder = folders_by_folded_name_.find(folded);
  return folder == folders_by_folded_name_.end() ? std::nullopt : std::optional(folder->second);
}

Packed Archive::packed(const Entry& entry) const {
  if (entry.size > max_entry_bytes) fail_too_large();
  return locate(entry);
}

}  // namespace kiln::archives
