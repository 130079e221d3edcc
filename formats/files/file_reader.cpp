#include "kiln/formats/files/file_reader.hpp"

#include <utility>

#include "kiln/core/error.hpp"

namespace kiln {

FileReader::Loaded FileReader::load(const Path& path) {
  {
    const std::lock_guard lock(mutex_);
    if (auto kept = peeked_.extract(path.native())) return std::move(kept.mapped());
  }
  // In two steps: GCC 12 destroys a nested aggregate twice if a later initialiser throws.
  Loaded loaded{{.path = path, .stamp = source_.stamp(path.native())}};
  if (!is_hidden(path)) loaded.bytes = source_.read(path);
  if (loaded.bytes) loaded.file.hash = hash_content(*loaded.bytes);
  return loaded;
}

std::optional<Bytes> FileReader::read_and_note(const Path& path) {
  Loaded loaded;
  try {
    loaded = load(path);
  } catch (const Error&) {
    // A bake that goes on without the file must not be taken for one that had it.
    const std::lock_guard lock(mutex_);
    record_.misses.push_back(path);
    throw;
  }
  const auto hash = loaded.bytes ? std::optional(loaded.file.hash) : std::nullopt;
  const std::lock_guard lock(mutex_);
  const auto [served, is_new] = served_.try_emplace(path.native(), hash);
  if (served->second != hash) {
    fail(ErrorKind::io, "{}: it changed while it was in use; run again", path.string());
  }
  if (is_new && hash) record_.files.push_back(std::move(loaded.file));
  if (is_new && !hash) record_.misses.push_back(path);
  return std::move(loaded.bytes);
}

void FileReader::note_listing(const Path& path) {
  const Stamp stamp = source_.stamp(path.native());
  const bool is_there = source_.exists(path);
  const std::lock_guard lock(mutex_);
  if (!listed_.insert(path.native()).second) return;
  if (is_there) {
    record_.listings.push_back({.path = path, .stamp = stamp});
  } else {
    record_.misses.push_back(path);
  }
}

std::vector<FileSource::Entry> FileReader::list(const Path& folder) {
  note_listing(folder);
  return source_.list(folder);
}

bool FileReader::exists(const Path& path) {
  note_listing(path);
  return source_.exists(path);
}

bool FileReader::is_folder(const Path& path) {
  note_listing(path);
  return source_.is_folder(path);
}

std::optional<ReadRecord::File> FileReader::peek(const Path& path) try {
  constexpr size_t enough = size_t{16} << 20;
  Loaded loaded = load(path);
  if (!loaded.bytes) return std::nullopt;
  ReadRecord::File file = loaded.file;
  const std::lock_guard lock(mutex_);
  if (peeked_bytes_ < enough) {
    peeked_bytes_ += loaded.bytes->size();
    peeked_.emplace(path.native(), std::move(loaded));
  }
  return file;
} catch (const Error&) {
  return std::nullopt;
}

Bytes FileReader::read(const Path& path) {
  if (std::optional<Bytes> bytes = read_and_note(path)) return std::move(*bytes);
  const std::optional<Path> similar = source_.find_any_case(path);
  fail(ErrorKind::io, "{}: no such file{}", path.string(),
       similar && similar != path ? fmt::format("; did you mean '{}'?", similar->string()) : "");
}

std::optional<Bytes> FileReader::read_if_present(const Path& path) {
  if (std::optional<Bytes> bytes = read_and_note(path)) return bytes;
  const std::optional<Path> similar = source_.find_any_case(path);
  return similar ? read_and_note(*similar) : std::nullopt;
}

std::optional<Bytes> FileReader::read_reference(const Path& folder, const Path& reference) {
  const Path path = tidy_path(folder / reference);
  if (reference.is_absolute()) {
    const Path spelt = source_.find_any_case(path).value_or(path);
    const std::lock_guard lock(mutex_);
    record_.fixed.insert(record_.fixed.end(), {path, spelt});
  }
  return read_if_present(path);
}

}  // namespace kiln
