#include "kiln/formats/files/file_source.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "kiln/core/error.hpp"
#include "kiln/formats/archives/place.hpp"
#include "kiln/formats/files/spelling.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

/// The largest float image, with room for its mips.
constexpr uint64_t max_file_bytes = uint64_t{6} << 30;

using archives::find_place;
using archives::Place;
using archives::Spelling;

/// For questions that have no way to say that an archive is broken.
std::optional<Place> find_sound_place(const Path& path, Spelling spelling = Spelling::exact) {
  try {
    return find_place(path, spelling);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Path> find_in_folder(const FileSource& source, const Path& folder, const Path& name) {
  if (source.exists(folder / name)) return folder / name;
  const std::string wanted = plain_spelling(name.string());
  try {
    for (const FileSource::Entry& entry : source.list(folder)) {
      if (plain_spelling(entry.name) == wanted) return folder / entry.name;
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a folder may be entered but not listed.
  }
  return std::nullopt;
}

/// Only a path that the system says leads through a file is looked for in archives, so others cost
/// no more for them.
class Disk final : public FileSource {
 public:
  std::optional<Bytes> read(const Path& path) const override {
    const auto cannot_read = [&](const std::string& cause) {
      fail(ErrorKind::io, "{}: cannot be read: {}", path.string(), cause);
    };
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
      if (errno == ENOENT) return std::nullopt;
      if (errno != ENOTDIR) cannot_read(describe_errno(errno));
      const std::optional<Place> place = find_place(path);
      return place ? std::optional(place->read()) : std::nullopt;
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

  bool exists(const Path& path) const override { return kind_of(path) != Kind::nothing; }
  bool is_folder(const Path& path) const override { return kind_of(path) == Kind::folder; }

  std::vector<Entry> list(const Path& folder) const override {
    std::error_code error;
    if (!fs::is_directory(or_here(folder), error)) {
      const std::optional<Place> place = find_place(folder / "");
      return place ? place->archive->list(place->name) : std::vector<Entry>();
    }
    std::vector<Entry> entries;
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

  std::optional<Path> find_any_case(const Path& path) const override {
    if (exists(path)) return path;
    std::error_code ignored;
    Path reached = path.parent_path();
    while (reached.has_relative_path() && !fs::exists(reached, ignored)) {
      reached = reached.parent_path();
    }
    auto part = std::next(path.begin(), std::distance(reached.begin(), reached.end()));
    for (; part != path.end() && !fs::is_regular_file(reached, ignored); ++part) {
      const std::optional<Path> next = find_in_folder(*this, reached, *part);
      if (!next) return std::nullopt;
      reached = *next;
    }
    if (part == path.end()) return reached;
    // An archive may spell one folder in several ways, so the rest is looked up whole.
    for (; part != path.end(); ++part) reached /= *part;
    const std::optional<Place> place = find_sound_place(reached, Spelling::any_case);
    return place ? std::optional(place->path) : std::nullopt;
  }

 private:
  enum class Kind { nothing, file, folder };

  static Path or_here(const Path& path) { return path.empty() ? Path(".") : path; }

  static Kind kind_of(const Path& path) {
    struct stat status{};
    if (stat(path.empty() ? "." : path.c_str(), &status) == 0) {
      return S_ISDIR(status.st_mode) ? Kind::folder : Kind::file;
    }
    const std::optional<Place> place = errno == ENOTDIR ? find_sound_place(path) : std::nullopt;
    if (!place) return Kind::nothing;
    return place->entry != nullptr ? Kind::file : Kind::folder;
  }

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
  return folder ? find_in_folder(*this, *folder, path.filename()) : std::nullopt;
}

const FileSource& disk() {
  static const Disk instance;
  return instance;
}

std::vector<Path> files_holding(const Path& path) { return archives::holders_of(path); }

}  // namespace kiln
