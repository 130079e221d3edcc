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
  Loaded loaded{{.path = path, .stamp = stamp_of(path)}};
  loaded.bytes = source_.read(path);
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
