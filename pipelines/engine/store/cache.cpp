#include "kiln/pipelines/engine/store/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "kiln/pipelines/engine/store/wire.hpp"

// An entry is its key and memo, sealed, and then the bytes of its outputs.
namespace kiln {
namespace {

constexpr std::string_view lists_extension = ".reads";
constexpr size_t most_lists = 16;

/// The names that a bake read, and those that it missed.
using LookUps = std::pair<std::vector<std::string>, std::vector<std::string>>;

/// What most bakes do. Their entries are found without a list.
const LookUps only_first_input{{std::string(JobNames::first_input)}, {}};

LookUps look_ups_of(const Memo& memo) {
  LookUps look_ups{{}, memo.misses};
  for (const Memo::File& file : memo.reads) look_ups.first.push_back(file.name);
  // Threads may have read them in any order.
  std::ranges::sort(look_ups.first);
  std::ranges::sort(look_ups.second);
  return look_ups;
}

Cache::Key entry_key(const Cache::Key& key, const Memo& memo) {
  std::vector<std::pair<std::string, ContentHash>> reads;
  reads.reserve(memo.reads.size());
  for (const Memo::File& file : memo.reads) reads.emplace_back(file.name, file.hash);
  std::ranges::sort(reads);
  return hash_content(wire::encode(std::tuple(key, reads, look_ups_of(memo).second)));
}

/// What a bake that made these look-ups would read now. Empty if it would make others.
std::optional<Memo> repeat(const LookUps& look_ups, const JobNames& names, Probe& probe) {
  Memo memo{.misses = look_ups.second};
  std::vector<Path> found;
  for (const std::string& name : look_ups.first) {
    const ReadRecord::File* file = probe.find(names.path_of(name));
    if (file == nullptr) return std::nullopt;
    memo.reads.push_back({.name = name, .hash = file->hash});
    found.push_back(file->path);
  }
  for (const std::string& name : look_ups.second) {
    if (!probe.is_still_missing(names.path_of(name), found)) return std::nullopt;
  }
  return memo;
}

std::vector<LookUps> read_lists(const Path& path) try {
  const std::optional<Bytes> bytes = wire::unseal(Descriptor(path, O_RDONLY));
  return bytes ? wire::decode<std::vector<LookUps>>(*bytes) : std::vector<LookUps>();
} catch (const Error&) {
  return {};
}

/// False only if there is no such file, since a cache may be read-only.
bool touch_file(const std::string& path) {
  return utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0 || errno != ENOENT;
}

/// False unless they are the bytes that the memo has for the file.
bool copy_checked(const Descriptor& source, const Memo::File& file, ByteSink& sink) {
  Hasher hasher;
  const auto take = [&](ByteView piece) {
    hasher.add(piece);
    sink.write(piece);
  };
  return source.pass_on(file.size, take) && hasher.hash() == file.hash;
}

}  // namespace

Cache::Cache(const Path& folder) : root_(folder / "kiln-1") {}

std::string Cache::file_of(const Key& key, std::string_view extension) const {
  const std::string hex = hex_of(key);
  return fmt::format("{}/{}/{}{}", root_.native(), hex.substr(0, 2), hex.substr(2), extension);
}

Cache::Key Cache::key_of(const JobNames& names, const ContentHash& first_input) {
  return hash_content(wire::encode(std::tie(names.settings(), first_input)));
}

std::optional<Descriptor> Cache::claim(const Key& key) const {
  // Each key is one byte of an empty file. The kernel frees it when its holder dies.
  Descriptor file(root_ / "claims", O_RDWR | O_CREAT);
  if (!file) {
    std::error_code ignored;
    std::filesystem::create_directories(root_, ignored);
    file = Descriptor(root_ / "claims", O_RDWR | O_CREAT);
  }
  struct flock range{.l_type = F_WRLCK, .l_start = static_cast<off_t>(key[0] >> 2), .l_len = 1};
  const bool is_taken = file && fcntl(file.number(), F_OFD_SETLK, &range) != 0 &&
                        (errno == EAGAIN || errno == EACCES);
  return is_taken ? std::nullopt : std::optional(std::move(file));
}

std::optional<Cache::Entry> Cache::find(const Key& key, const JobNames& names, Probe& probe) const {
  const auto open_entry = [&](const LookUps& look_ups) -> std::optional<Entry> {
    try {
      const std::optional<Memo> now = repeat(look_ups, names, probe);
      if (!now) return std::nullopt;
      const Key wanted = entry_key(key, *now);
      Descriptor file(file_of(wanted), O_RDONLY);
      const std::optional<Bytes> head = wire::unseal(file);
      if (!head) return std::nullopt;
      auto [stored_key, memo] = wire::decode<std::pair<Key, Memo>>(*head);
      if (stored_key != key || entry_key(key, memo) != wanted) return std::nullopt;
      for (Memo::File& read : memo.reads) read.stamp = probe.find(names.path_of(read.name))->stamp;
      for (const Memo::File& output : memo.outputs) {
        if (!names.may_write(names.path_of(output.name))) return std::nullopt;
      }
      return Entry{std::move(memo), std::move(file)};
    } catch (const Error&) {
      return std::nullopt;
    }
  };
  if (std::optional<Entry> entry = open_entry(only_first_input)) return entry;
  for (const LookUps& look_ups : read_lists(file_of(key, lists_extension))) {
    if (std::optional<Entry> entry = open_entry(look_ups)) return entry;
  }
  return std::nullopt;
}

bool Cache::stage(const Entry& entry, const JobNames& names, OutputSet& outputs) {
  bool is_whole = true;
  for (const Memo::File& file : entry.memo.outputs) {
    outputs.write(names.path_of(file.name),
                  [&](ByteSink& sink) { is_whole = copy_checked(entry.file, file, sink); });
    if (!is_whole) break;
  }
  return is_whole;
}

void Cache::store(const Key& key, const Memo& memo, std::span<const Path> contents) const {
  Memo portable = memo;
  for (Memo::File& file : portable.reads) file.stamp = no_stamp;
  for (Memo::File& file : portable.outputs) file.stamp = no_stamp;
  OutputSet files;
  files.write(file_of(entry_key(key, memo)), [&](ByteSink& sink) {
    sink.write(wire::seal(wire::encode(std::tie(key, portable))));
    for (size_t i = 0; i < contents.size(); ++i) {
      if (!copy_checked(Descriptor(contents[i], O_RDONLY), memo.outputs[i], sink)) {
        fail(ErrorKind::io, "'{}' changed while it was stored", contents[i].string());
      }
    }
  });
  if (const LookUps look_ups = look_ups_of(memo); look_ups != only_first_input) {
    const Path path = file_of(key, lists_extension);
    std::vector<LookUps> lists = read_lists(path);
    std::erase(lists, look_ups);
    lists.insert(lists.begin(), look_ups);
    lists.resize(std::min(lists.size(), most_lists));
    files.write(path, wire::seal(wire::encode(lists)));
  }
  files.commit();
}

bool Cache::touch(const Key& key, const Memo& memo) const {
  return touch_file(file_of(entry_key(key, memo))) &&
         (look_ups_of(memo) == only_first_input || touch_file(file_of(key, lists_extension)));
}

}  // namespace kiln
