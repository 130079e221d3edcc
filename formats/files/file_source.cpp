#include "kiln/formats/files/file_source.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

/// The largest float image, with room for its mips.
constexpr uint64_t max_file_bytes = uint64_t{6} << 30;

class Disk final : public FileSource {
 public:
  std::optional<Bytes> read(const Path& path) const override {
    const auto cannot_read = [&](const std::string& cause) {
      fail(ErrorKind::io, "{}: cannot be read: {}", path.string(), cause);
    };
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
      if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
      cannot_read(describe_errno(errno));
    }
    if (S_ISDIR(status.st_mode)) cannot_read("it is a folder");
    if (!S_ISREG(status.st_mode)) cannot_read("it is a pipe or device, not a file");
    if (static_cast<uint64_t>(status.st_size) > max_file_bytes) {
      fail(ErrorKind::limit, "{}: the file is over {} GiB", path.string(), max_file_bytes >> 30);
    }
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
    if (!file) cannot_read(describe_errno(errno));
    Bytes bytes(status.st_size);
    if (!bytes.empty()) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
    if (std::ferror(file.get()) != 0) cannot_read(describe_errno(errno));
    return bytes;
  }

  bool exists(const Path& path) const override {
    std::error_code ignored;
    return fs::exists(or_here(path), ignored);
  }

  bool is_folder(const Path& path) const override {
    std::error_code ignored;
    return fs::is_directory(or_here(path), ignored);
  }

  std::vector<Entry> list(const Path& folder) const override {
    std::vector<Entry> entries;
    if (!is_folder(folder)) return entries;
    std::error_code error;
    for (fs::directory_iterator at(or_here(folder), error), end; at != end; at.increment(error)) {
      std::error_code dangling;
      const bool is_folder = at->is_directory(dangling);
      if (is_folder && at->is_symlink(dangling) && leads_back(at->path())) continue;
      entries.push_back({at->path().filename().string(), is_folder});
    }
    if (error) fail(ErrorKind::io, "{}: cannot be listed: {}", folder.string(), error.message());
    std::ranges::sort(entries, {}, &Entry::name);
    return entries;
  }

 private:
  static Path or_here(const Path& path) { return path.empty() ? Path(".") : path; }

  /// Whether a link leads to a folder on the way to it, which would make a search endless.
  static bool leads_back(const Path& link) {
    std::error_code ignored;
    for (Path above = fs::absolute(link, ignored); above.has_relative_path();) {
      above = above.parent_path();
      if (fs::equivalent(above, link, ignored)) return true;
    }
    return false;
  }
};

}  // namespace

std::optional<Path> FileSource::find_any_case(const Path& path) const {
  if (exists(path)) return path;
  if (!path.has_filename()) return std::nullopt;
  const std::optional<Path> folder = find_any_case(path.parent_path());
  if (!folder) return std::nullopt;
  if (exists(*folder / path.filename())) return *folder / path.filename();
  const std::string wanted = fold_case(path.filename().string());
  for (const Entry& entry : list(*folder)) {
    if (fold_case(entry.name) == wanted) return *folder / entry.name;
  }
  return std::nullopt;
}

const FileSource& disk() {
  static const Disk instance;
  return instance;
}

}  // namespace kiln
