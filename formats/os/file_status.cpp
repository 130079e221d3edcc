#include "kiln/formats/os/file_status.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

#include "kiln/core/error.hpp"

namespace kiln {
namespace {

std::chrono::nanoseconds time_of(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

FileStatus status_of(const std::string& path) {
  using Kind = FileStatus::Kind;
  struct stat status{};
  if (stat(path.empty() ? "." : path.c_str(), &status) != 0) {
    if (errno == ENOENT) return {Kind::missing};
    return {errno == ENOTDIR ? Kind::below_a_file : Kind::unreachable};
  }
  const Kind not_a_file = S_ISDIR(status.st_mode) ? Kind::folder : Kind::other;
  return {S_ISREG(status.st_mode) ? Kind::file : not_a_file,
          status.st_dev,
          status.st_ino,
          static_cast<uint64_t>(status.st_size),
          time_of(status.st_mtim),
          time_of(status.st_ctim)};
}

std::vector<FolderEntry> list_folder(const Path& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.empty() ? "." : folder.c_str()),
                                                   closedir);
  std::vector<FolderEntry> entries;
  while (stream) {
    errno = 0;
    const dirent* entry = readdir(stream.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    FolderEntry& found =
        entries.emplace_back(FolderEntry{std::string(name), entry->d_type == DT_DIR});
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN) continue;
    std::error_code dangling;
    found.is_folder = std::filesystem::is_directory(folder / name, dangling);
    found.is_link = std::filesystem::is_symlink(folder / name, dangling);
  }
  if (errno != 0) {
    fail(ErrorKind::io, "{}: cannot be listed: {}", folder.string(), describe_errno(errno));
  }
  return entries;
}

bool touch_file(const std::string& path) {
  return utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0 || errno != ENOENT;
}

void remove_empty_folders(const Path& root, Path below) {
  while (!below.empty() && rmdir((root / below).c_str()) == 0) below = below.parent_path();
}

bool matches_another_file(const std::string& name) {
  if (name.find_first_of("[*?") == std::string::npos) return false;
  glob_t found{};
  const bool is_other = glob(name.c_str(), GLOB_NOSORT, nullptr, &found) == 0 &&
                        (found.gl_pathc > 1 || name != *found.gl_pathv);
  globfree(&found);
  return is_other;
}

}  // namespace kiln
