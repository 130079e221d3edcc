#include "kiln/formats/archives/place.hpp"

#include "kiln/formats/archives/archive_cache.hpp"
#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/archives/readers.hpp"

namespace kiln::archives {
namespace {

constexpr int max_depth = 3;

/// A path, cut behind the file on disk that it leads through.
struct Route {
  Path file;
  uint64_t size = 0;
  std::string stamp;  ///< Changes whenever the file does.
  /// Without "." and "..". It keeps a closing slash, unless it is empty.
  std::string rest;
};

std::optional<Route> find_route(const Path& path) {
  const std::string& text = path.native();
  size_t end = text.size();
  FileStatus status = status_of(text);
  while (status.kind == FileStatus::Kind::below_a_file && end > 0) {
    end = text.rfind('/', end - 1);
    if (end == std::string::npos) return std::nullopt;
    status = status_of(text.substr(0, end));
  }
  if (end == text.size() || status.kind != FileStatus::Kind::file) return std::nullopt;
  std::string rest = Path("." + text.substr(end)).lexically_normal();
  if (rest == ".") rest.clear();
  const Path file = text.substr(0, end);
  // The name is part of it, since it names a VPK's parts and the entry of a bzip2 file.
  const std::string stamp =
      fmt::format("{} {} {} {} {} {}", status.device, status.inode, status.size,
                  status.modified.count(), status.status_changed.count(), file.native());
  return Route{file, status.size, stamp, rest};
}

Path neighbour_of(const Path& archive, const std::string& name) {
  const Path path = archive.parent_path() / name;
  return disk().find_any_case(path).value_or(path);
}

Region open_file(const Path& path) {
  if (const std::optional<Place> place = find_place(path); place && place->entry != nullptr) {
    return place->archive->packed(*place->entry).open();
  }
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  if (error) fail(ErrorKind::io, "it lies in {}: {}", path.filename().string(), error.message());
  return Region::of_file(path, size);
}

std::unique_ptr<Archive> read_archive(Reader reader, const Region& bytes, const Path& path) {
  return reader(
      {bytes, path.filename(), [whole = std::filesystem::absolute(path)](const std::string& name) {
         return open_file(neighbour_of(whole, name));
       }});
}

Reader outer_reader(const Route& route) {
  return reader_for(Region::of_file(route.file, route.size).read_up_to(0, signature_bytes),
                    route.file);
}

std::shared_ptr<const Archive> open_outer(const Route& route) {
  return concerning(route.file.native(), [&] {
    return cached_archive(route.stamp, [&]() -> std::unique_ptr<Archive> {
      const Reader reader = outer_reader(route);
      if (reader == nullptr) return nullptr;
      return read_archive(reader, Region::of_file(route.file, route.size), route.file);
    });
  });
}

/// `depth` counts the archives around it.
std::unique_ptr<Archive> open_inner(const Place& place, int depth) {
  const Packed packed = place.archive->packed(*place.entry);
  const Reader reader = reader_for(packed.read(signature_bytes), place.path);
  if (reader == nullptr) return nullptr;
  // A map's or model's own files are no further level to its user.
  if (depth >= max_depth + (reads_assets(reader) ? 1 : 0)) {
    fail(ErrorKind::limit, "archives are nested more than {} deep; unpack the outer one",
         max_depth);
  }
  return read_archive(reader, packed.open(), place.path);
}

/// The file or folder that `rest` names, or else the file that it leads through. What is used of
/// `rest` is taken off it.
std::optional<Place> step(const std::shared_ptr<const Archive>& archive, const Path& path,
                          std::string_view& rest, Spelling spelling) {
  for (size_t end = rest.size(); end != std::string_view::npos; end = rest.rfind('/', end - 1)) {
    std::string name(rest.substr(0, end));
    if (spelling == Spelling::any_case) name = archive->spelling_of(name).value_or(name);
    const Archive::Entry* entry = archive->find(name);
    const bool is_last = end + 1 >= rest.size();
    if (entry != nullptr || (is_last && archive->has_folder(name))) {
      rest.remove_prefix(entry != nullptr ? end : rest.size());
      return Place{archive, entry, name, path / name};
    }
    if (end == 0) break;
  }
  return std::nullopt;
}

}  // namespace

Bytes Place::read(uint64_t count) const {
  return concerning(path.native(), [&] {
    if (entry == nullptr) fail(ErrorKind::io, "cannot be read: it is a folder");
    return archive->packed(*entry).read(count);
  });
}

std::optional<Place> find_place(const Path& path, Spelling spelling) {
  const std::optional<Route> route = find_route(path);
  if (!route) return std::nullopt;
  std::shared_ptr<const Archive> archive = open_outer(*route);
  std::string key = route->stamp;
  Path reached = route->file;
  std::string_view rest = route->rest;
  for (int depth = 1; archive; ++depth) {
    std::optional<Place> place = step(archive, reached, rest, spelling);
    if (!place || rest.empty()) return place;
    rest.remove_prefix(1);
    reached = place->path;
    key += '/' + place->name;
    archive = concerning(reached.native(), [&] {
      return cached_archive(key, [&] { return open_inner(*place, depth); });
    });
  }
  return std::nullopt;
}

std::vector<Path> holders_of(const Path& path) {
  const std::optional<Route> route = find_route(path);
  if (!route) return {};
  std::vector<Path> files{route->file};
  try {
    const Reader reader = outer_reader(*route);
    if (reader == nullptr) return {};
    if (reader != read_vpk) return files;
    std::string_view rest = route->rest;
    const std::optional<Place> place = step(open_outer(*route), {}, rest, Spelling::exact);
    if (!place || place->entry == nullptr) return files;
    if (const std::optional<std::string> part = place->archive->part_of(*place->entry)) {
      files.push_back(neighbour_of(route->file, *part));
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): whoever reads the path is told.
  }
  return files;
}

}  // namespace kiln::archives
