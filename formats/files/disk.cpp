#include "kiln/formats/files/disk.hpp"

#include <algorithm>
#include <cerrno>

#include "kiln/core/error.hpp"
#include "kiln/formats/files/spelling.hpp"
#include "kiln/formats/os/descriptor.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;
using Kind = FileStatus::Kind;

/// The largest float image, with room for its mips.
constexpr uint64_t max_file_bytes = uint64_t{6} << 30;
constexpr size_t most_folders_kept = 256;

/// Whether a link leads to a folder on the way to it, which would make a search endless.
bool leads_back(const Path& link) {
  std::error_code ignored;
  for (Path above = fs::absolute(link, ignored); above.has_relative_path();) {
    above = above.parent_path();
    if (fs::equivalent(above, link, ignored)) return true;
  }
  return false;
}

}  // namespace

std::optional<Bytes> Disk::read(const Path& path) const {
  const auto cannot_read = [&](const std::string& cause) {
    fail(ErrorKind::io, "{}: cannot be read: {}", path.string(), cause);
  };
  const FileStatus status = status_of(path.native());
  if (status.kind == Kind::missing || path.empty()) return std::nullopt;
  if (status.kind == Kind::below_a_file) return archives_.read(path);
  if (status.kind == Kind::unreachable) cannot_read(describe_errno(errno));
  if (status.kind == Kind::folder) cannot_read("it is a folder");
  if (status.kind == Kind::other) cannot_read("it is a pipe or device, not a file");
  if (status.size > max_file_bytes) {
    fail(ErrorKind::limit, "{}: the file is over {} GiB", path.string(), max_file_bytes >> 30);
  }
  const Descriptor file(path);
  if (!file) cannot_read(describe_errno(errno));
  Bytes bytes = file.read_rest();
  if (errno != 0) cannot_read(describe_errno(errno));
  return bytes;
}

bool Disk::exists(const Path& path) const {
  const FileStatus status = status_of(path.native());
  return status.kind == Kind::below_a_file ? archives_.exists(path) : status.exists();
}

bool Disk::is_folder(const Path& path) const {
  const Kind kind = status_of(path.native()).kind;
  return kind == Kind::below_a_file ? archives_.is_folder(path) : kind == Kind::folder;
}

std::vector<FileSource::Entry> Disk::list(const Path& folder) const {
  if (status_of(folder.native()).kind != Kind::folder) return archives_.list(folder);
  std::vector<Entry> entries = list_folder(folder);
  std::erase_if(entries, [&](const Entry& entry) {
    return entry.is_folder && entry.is_link && leads_back(folder / entry.name);
  });
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}

std::optional<Path> Disk::find_in_folder(const Path& folder, const Path& name) const try {
  if (exists(folder / name)) return folder / name;
  const Stamp now = stamp(folder.native());
  const std::lock_guard lock(mutex_);
  if (spellings_.size() > most_folders_kept) spellings_.clear();
  Spellings& known = spellings_[folder.native()];
  if (now == no_stamp || now != known.stamp) {
    const std::vector<Entry> entries = list(folder);
    known = {now};
    for (const Entry& entry : entries) known.names.emplace(plain_spelling(entry.name), entry.name);
  }
  const auto found = known.names.find(plain_spelling(name.native()));
  return found == known.names.end() ? std::nullopt : std::optional(folder / found->second);
} catch (const Error&) {
  return std::nullopt;  // A folder may be entered but not listed.
}

std::optional<Path> Disk::find_any_case(const Path& path) const {
  if (exists(path)) return path;
  Path reached = path.parent_path();
  while (reached.has_relative_path() && !status_of(reached.native()).exists()) {
    reached = reached.parent_path();
  }
  auto part = std::next(path.begin(), std::distance(reached.begin(), reached.end()));
  for (; part != path.end() && status_of(reached.native()).kind != Kind::file; ++part) {
    const std::optional<Path> next = find_in_folder(reached, *part);
    if (!next) return std::nullopt;
    reached = *next;
  }
  if (part == path.end()) return reached;
  // An archive may spell one folder in several ways, so the rest is looked up whole.
  for (; part != path.end(); ++part) reached /= *part;
  return archives_.find_any_case(reached);
}

Stamp Disk::stamp(const std::string& path) const {
  const FileStatus status = status_of(path);
  return status.kind == Kind::below_a_file ? archives_.stamp(path) : stamp_of(status);
}

std::vector<Path> Disk::holders(const Path& path) const { return archives_.holders(path); }

bool Disk::is_link(const Path& path) const {
  std::error_code ignored;
  return fs::is_symlink(path, ignored);
}

std::vector<std::string> Disk::links_in(const Path& folder) const try {
  std::vector<std::string> names;
  if (status_of(folder.native()).kind != Kind::folder) return names;
  for (Entry& entry : list_folder(folder)) {
    if (entry.is_link) names.push_back(std::move(entry.name));
  }
  return names;
} catch (const Error&) {
  return {};
}

}  // namespace kiln
