#include "kiln/formats/files/file_reader.hpp"

#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "kiln/core/error.hpp"

namespace kiln {

ContentHash hash_content(ByteView bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

std::optional<Bytes> FileReader::read_and_note(const Path& path) {
  std::optional<Bytes> bytes = source_.read(path);
  const ContentHash hash = bytes ? hash_content(*bytes) : ContentHash();
  const std::lock_guard lock(mutex_);
  if (!bytes) {
    if (std::ranges::count(record_.misses, path) == 0) record_.misses.push_back(path);
  } else if (std::ranges::count(record_.files, path, &ReadRecord::File::path) == 0) {
    record_.files.push_back({path, hash});
  }
  return bytes;
}

Bytes FileReader::read(const Path& path) {
  if (std::optional<Bytes> bytes = read_and_note(path)) return std::move(*bytes);
  const std::optional<Path> similar = source_.find_any_case(path);
  fail(ErrorKind::io, "{}: no such file{}", path.string(),
       similar ? fmt::format("; did you mean '{}'?", similar->string()) : "");
}

std::optional<Bytes> FileReader::read_if_present(const Path& path) {
  if (std::optional<Bytes> bytes = read_and_note(path)) return bytes;
  const std::optional<Path> similar = source_.find_any_case(path);
  return similar ? read_and_note(*similar) : std::nullopt;
}

}  // namespace kiln
