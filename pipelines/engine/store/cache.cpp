#include "kiln/pipelines/engine/store/cache.hpp"

#include <algorithm>
#include <cstdlib>

#include "kiln/formats/bytes/wire.hpp"

// An entry is its key and trace, sealed, and then the bytes of its outputs.
namespace kiln {
namespace {

constexpr std::string_view lists_extension = ".reads";
constexpr size_t most_lists = 16;

/// The names that a bake read, and those that it missed.
using LookUps = std::pair<std::vector<std::string>, std::vector<std::string>>;

/// What most bakes do. Their entries are found without a list.
const LookUps only_first_input{{std::string(PortablePaths::first_input)}, {}};

LookUps look_ups_of(const BakeTrace& trace) {
  LookUps look_ups{{}, trace.misses};
  for (const BakeTrace::File& file : trace.reads) look_ups.first.push_back(file.name);
  // Threads may have read them in any order.
  std::ranges::sort(look_ups.first);
  std::ranges::sort(look_ups.second);
  return look_ups;
}

Cache::Key entry_key(const Cache::Key& key, const BakeTrace& trace) {
  std::vector<std::pair<std::string, ContentHash>> reads;
  reads.reserve(trace.reads.size());
  for (const BakeTrace::File& file : trace.reads) reads.emplace_back(file.name, file.hash);
  std::ranges::sort(reads);
  return wire::hash(std::tuple(key, reads, look_ups_of(trace).second));
}

/// What a bake that made these look-ups would read now. Empty if it would make others.
std::optional<BakeTrace> repeat(const LookUps& look_ups, const PortablePaths& paths, Probe& probe) {
  BakeTrace trace{.misses = look_ups.second};
  std::vector<Path> found;
  for (const std::string& name : look_ups.first) {
    const ReadRecord::File* file = probe.find(paths.path_of(name));
    if (file == nullptr) return std::nullopt;
    trace.reads.push_back({.name = name, .hash = file->hash});
    found.push_back(file->path);
  }
  for (const std::string& name : look_ups.second) {
    if (!probe.is_still_missing(paths.path_of(name), found)) return std::nullopt;
  }
  return trace;
}

std::vector<LookUps> read_lists(const Path& path) try {
  const std::optional<Bytes> bytes = wire::unseal(Descriptor(path));
  return bytes ? wire::decode<std::vector<LookUps>>(*bytes) : std::vector<LookUps>();
} catch (const Error&) {
  return {};
}

/// False unless they are the bytes that the trace has for the file.
bool copy_checked(const Descriptor& source, const BakeTrace::File& file, ByteSink& sink) {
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

Cache::Key Cache::key_of(const JobKey& job, const ContentHash& first_input) {
  return wire::hash(std::tie(job, first_input));
}

std::optional<Descriptor> Cache::claim(const Key& key) const {
  // Each key is one byte of an empty file. The kernel frees it when its holder dies.
  Descriptor file(root_ / "claims", Descriptor::Open::append);
  if (!file) {
    std::error_code ignored;
    std::filesystem::create_directories(root_, ignored);
    file = Descriptor(root_ / "claims", Descriptor::Open::append);
  }
  const bool is_taken = file && !file.try_lock_byte(key[0] >> 2);
  return is_taken ? std::nullopt : std::optional(std::move(file));
}

std::optional<Cache::Entry> Cache::find(const Key& key, const PortablePaths& paths,
                                        Probe& probe) const {
  const auto open_entry = [&](const LookUps& look_ups) -> std::optional<Entry> {
    try {
      const std::optional<BakeTrace> now = repeat(look_ups, paths, probe);
      if (!now) return std::nullopt;
      const Key wanted = entry_key(key, *now);
      Descriptor file(file_of(wanted));
      const std::optional<Bytes> head = wire::unseal(file);
      if (!head) return std::nullopt;
      auto [stored_key, trace] = wire::decode<std::pair<Key, BakeTrace>>(*head);
      if (stored_key != key || entry_key(key, trace) != wanted) return std::nullopt;
      for (BakeTrace::File& read : trace.reads)
        read.stamp = probe.find(paths.path_of(read.name))->stamp;
      for (const BakeTrace::File& output : trace.outputs) {
        if (!paths.may_write(paths.path_of(output.name))) return std::nullopt;
      }
      return Entry{std::move(trace), std::move(file)};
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

bool Cache::stage(const Entry& entry, const PortablePaths& paths, OutputSet& outputs) {
  bool is_whole = true;
  for (const BakeTrace::File& file : entry.trace.outputs) {
    outputs.write(paths.path_of(file.name),
                  [&](ByteSink& sink) { is_whole = copy_checked(entry.file, file, sink); });
    if (!is_whole) break;
  }
  return is_whole;
}

void Cache::store(const Key& key, const BakeTrace& trace, const Contents& contents) const {
  BakeTrace portable = trace;
  portable.forget_stamps();
  OutputSet files;
  files.write(file_of(entry_key(key, trace)), [&](ByteSink& sink) {
    sink.write(wire::seal(wire::encode(std::tie(key, portable))));
    for (const BakeTrace::File& output : trace.outputs) {
      const Path file = contents(output.name);
      if (!copy_checked(Descriptor(file), output, sink)) {
        fail(ErrorKind::io, "'{}' changed while it was stored", file.string());
      }
    }
  });
  if (const LookUps look_ups = look_ups_of(trace); look_ups != only_first_input) {
    const Path path = file_of(key, lists_extension);
    std::vector<LookUps> lists = read_lists(path);
    std::erase(lists, look_ups);
    lists.insert(lists.begin(), look_ups);
    lists.resize(std::min(lists.size(), most_lists));
    files.write(path, wire::seal(wire::encode(lists)));
  }
  files.commit();
}

std::vector<Cache::Key> Cache::files_of(const Key& key, const BakeTrace& trace) {
  if (look_ups_of(trace) == only_first_input) return {entry_key(key, trace)};
  return {entry_key(key, trace), key};
}

bool Cache::touch(const Key& file) const {
  return touch_file(file_of(file)) || touch_file(file_of(file, lists_extension));
}

bool Cache::touch(const Key& key, const BakeTrace& trace) const {
  return std::ranges::all_of(files_of(key, trace), [&](const Key& file) { return touch(file); });
}

Path choose_cache(const std::optional<std::string>& named, const Project& project) {
  const char* variable = std::getenv("KILN_CACHE");
  std::string name = named.value_or(variable != nullptr ? variable : "");
  if (name.empty() && project.is_whole) return own_folder(project.folder) / "cache";
  if (name.empty() || name == "off") return {};
  if (status_of(name).kind == FileStatus::Kind::file) refuse("the cache '{}' is no folder", name);
  return name;
}

}  // namespace kiln
