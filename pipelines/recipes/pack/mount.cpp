#include "kiln/pipelines/recipes/pack/mount.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/formats/archives/archive_paths.hpp"

namespace kiln::pack {
namespace {

bool belongs_to_a_prop(std::string_view extension) {
  return is_one_of(extension, "mdl", "vvd", "vtx", "vhv");
}

bool is_of_use(std::string_view extension) {
  return is_game_image(extension) || belongs_to_a_prop(extension) ||
         is_one_of(extension, "bsp", "shader", "mtr", "vmt", "lit", "lmp", "bsp_lump");
}

bool is_unknown_archive(std::string_view extension) {
  return is_one_of(extension, "rar", "tar", "gz", "tgz", "xz", "ace", "arj", "lha", "lzh");
}

/// Such as the "._wall.tga" that macOS adds to a zip.
bool is_hidden(std::string_view name) {
  return std::ranges::any_of(split(name, '/'), [](std::string_view part) {
    return part.starts_with('.') || part == "__MACOSX";
  });
}

/// The folders, with their slash, that are a game's root by what lies in them. The outermost count.
std::set<std::string> find_roots(const std::vector<std::string>& names) {
  std::set<std::string> roots;
  for (const std::string& name : names) {
    // Least of all may Kiln's own outputs move a root.
    if (!is_of_use(extension_of(name)) && extension_of(name) != "bz2") continue;
    const std::vector<std::string_view> parts = split(name, '/');
    for (size_t i = 0; i + 1 < parts.size(); ++i) {
      const std::string folder = fold_case(parts[i]);
      const bool holds_a_map =
          folder == "maps" && i + 2 == parts.size() && is_one_of(extension_of(name), "bsp", "bz2");
      if (holds_a_map || is_one_of(folder, "textures", "scripts", "materials", "models", "gfx",
                                   "env", "pics", "levelshots")) {
        roots.insert(name.substr(0, parts[i].data() - name.data()));
        break;
      }
    }
  }
  return roots;
}

std::string root_of(const std::string& name, const std::set<std::string>& roots) {
  size_t end = 0;
  while (!roots.contains(name.substr(0, end))) {
    end = name.find('/', end) + 1;
    if (end == 0) break;
  }
  return name.substr(0, end);
}

std::optional<ArchiveListing> try_to_list(const Path& archive, Notes& notes) {
  notes.files.note_listing(archive);
  try {
    std::optional<ArchiveListing> listing = list_archive(archive);
    if (!listing) return listing;
    for (const std::string& warning : listing->warnings) notes.warn(archive, warning);
    return listing;
  } catch (const Error&) {
    // The slash makes a map an archive.
    notes.unreadable.push_back(extension_of(archive) == "bsp" ? archive / "" : archive);
    return std::nullopt;
  }
}

class Mounter {
 public:
  Mounter(const MountSettings& settings, Notes& notes)
      : settings_(settings), notes_(notes), outputs_{real_path(settings.output)} {
    if (!settings.other_outputs.empty()) outputs_.insert(real_path(settings.other_outputs));
  }

  std::deque<Pack> mount_all() && {
    for (const Path& base : settings_.bases) {
      if (!notes_.files.exists(base)) refuse("--base {}: no such file or folder", base.string());
    }
    // A file that is both a base and an input counts as an input.
    for (const auto* paths : {&settings_.inputs, &settings_.bases}) {
      is_base_ = paths == &settings_.bases;
      for (const Path& path : *paths) mount_given(tidy_path(path));
    }
    std::deque<Pack> packs;
    for (const bool is_base : {true, false}) {
      for (Found& found : found_) {
        if (found.is_base == is_base) fill(packs.emplace_back(), found);
      }
    }
    name_trees(packs);
    return packs;
  }

 private:
  struct Found {
    Path path;
    std::string format;
    bool is_base = false;
    std::vector<std::pair<std::string, Path>> files;
  };

  void mount_given(const Path& path) {
    const auto count_news = [&] {
      return found_.size() + notes_.unreadable.size() + notes_.warnings.size();
    };
    const size_t known = count_news();
    if (!is_new(path)) return;
    if (!notes_.files.exists(path)) {
      notes_.unreadable.push_back(path);
    } else if (notes_.files.is_folder(path)) {
      std::vector<std::string> names;
      walk(path, "", names);
      mount_contents(path, "folder", names);
    } else if (is_one_of(extension_of(path), "bsp", "bz2") ||
               is_unknown_archive(extension_of(path))) {
      Found loose{path, "file", is_base_};
      add_file(loose, path.filename().string(), path);
      if (!loose.files.empty()) found_.push_back(std::move(loose));
    } else {
      mount_archive(path);
    }
    if (known == count_news()) {
      notes_.warn(path, "it holds no maps, textures or materials, or only those of a Kiln add-on");
    }
  }

  bool is_output(const Path& path) const { return outputs_.contains(real_path(path)); }
  bool is_new(const Path& path) { return seen_.insert(real_path(path)).second; }

  void walk(const Path& root, const std::string& below, std::vector<std::string>& names) {
    try {
      for (const FileSource::Entry& entry : notes_.files.list(root / below)) {
        const std::string& name = entry.name;
        if (!entry.is_folder) {
          names.push_back(below + name);
        } else if (!is_hidden(name) && !is_output(root / below / name)) {
          walk(root, below + name + "/", names);
        }
      }
    } catch (const Error&) {
      notes_.unreadable.push_back(root / below);
    }
  }

  void mount_archive(const Path& path) {
    const std::optional<ArchiveListing> listing = try_to_list(path, notes_);
    if (listing && listing->comment.starts_with(add_on_mark)) return;
    if (!listing) return;
    std::vector<std::string> names;
    for (const ArchiveEntry& entry : listing->entries) names.push_back(entry.name);
    mount_contents(path, listing->format, names);
  }

  /// Inner archives in the order of their names, then loose files, as ioquake3 and DarkPlaces do.
  void mount_contents(const Path& path, const std::string& format, std::vector<std::string> names) {
    std::erase_if(names, is_hidden);
    std::multimap<std::string, std::string> archives;
    std::erase_if(names, [&](const std::string& name) {
      const bool is_archive = std::ranges::count(archive_extensions(), extension_of(name)) > 0 &&
                              !fold_case(name).ends_with(".bsp.bz2");
      if (is_archive) archives.emplace(fold_case(name), name);
      return is_archive;
    });
    for (const auto& [folded, name] : archives) {
      if (!is_output(path / name) && is_new(path / name)) mount_archive(path / name);
    }
    // What an engine mounts has its root at the top. A download may wrap it in folders.
    const bool is_download = format == "folder" || is_one_of(extension_of(path), "zip", "7z");
    const std::set<std::string> roots = is_download ? find_roots(names) : std::set<std::string>();
    std::map<std::string, Found> by_root;
    for (const std::string& name : names) {
      const std::string root = root_of(name, roots);
      add_file(by_root[root], name.substr(root.size()), path / name);
    }
    std::erase_if(by_root, [](const auto& entry) { return entry.second.files.empty(); });
    const auto inner_roots =
        std::ranges::count_if(by_root, [](const auto& entry) { return !entry.first.empty(); });
    for (auto& [root, found] : by_root) {
      const bool keeps_name = root.empty() || (format != "folder" && inner_roots == 1);
      found_.push_back({keeps_name ? path : path / root.substr(0, root.size() - 1), format,
                        is_base_, std::move(found.files)});
    }
  }

  void add_file(Found& found, const std::string& name, const Path& path) {
    if (is_unknown_archive(extension_of(name))) {
      notes_.warn(path, fmt::format("Kiln reads no {} archives; unpack it", extension_of(name)));
    } else if (extension_of(name) != "bz2") {
      if (is_of_use(extension_of(name))) found.files.emplace_back(name, path);
    } else if (const auto listing = try_to_list(path, notes_);
               listing && !listing->entries.empty()) {
      add_file(found, name.substr(0, name.rfind('.')), path / listing->entries[0].name);
    }
  }

  void fill(Pack& pack, Found& found) {
    pack.path = found.path;
    pack.format = found.format;
    pack.is_base = found.is_base;
    std::vector<std::string> skipped;
    for (auto& [name, path] : found.files) {
      if (settings_.loads_name == nullptr || settings_.loads_name(name)) {
        pack.add(std::move(name), std::move(path));
      } else {
        skipped.push_back(std::move(name));
      }
    }
    if (!skipped.empty()) {
      notes_.warn(pack.path,
                  fmt::format("the engine skips {} for the characters in the name, such as '{}'",
                              counted(skipped.size(), "file"), skipped.front()));
    }
    if (const auto count = std::ranges::count_if(pack.files, &File::is_crunched); count > 0) {
      notes_.warn(pack.path,
                  fmt::format("it has {}, which Kiln cannot read", counted(count, ".crn image")));
    }
  }

  /// A pack keeps its stem if it can: inputs before bases, and those with maps before others.
  static void name_trees(std::deque<Pack>& packs) {
    std::multimap<std::pair<bool, bool>, Pack*> order;
    for (Pack& pack : packs) {
      order.emplace(std::pair(pack.is_base, std::ranges::none_of(pack.files, &File::is_map)),
                    &pack);
    }
    std::set<std::string> taken;
    const auto take = [&](Pack& pack, const std::string& name) {
      if (pack.tree.empty() && taken.insert(fold_case(name)).second) pack.tree = name;
    };
    for (const auto& [rank, pack] : order) take(*pack, stem_of(pack->path));
    for (const auto& [rank, pack] : order) {
      for (int n = 2; pack->tree.empty(); ++n) {
        take(*pack, fmt::format("{}-{}", stem_of(pack->path), n));
      }
    }
  }

  const MountSettings& settings_;
  Notes& notes_;
  std::set<Path> outputs_;
  bool is_base_ = false;
  std::set<Path> seen_;
  std::vector<Found> found_;
};

}  // namespace

std::deque<Pack> mount_packs(const MountSettings& settings, Notes& notes) {
  return Mounter(settings, notes).mount_all();
}

const Pack* mount_map(const File& map, std::deque<Pack>& packs, Notes& notes) {
  const std::optional<ArchiveListing> listing = try_to_list(map.path, notes);
  if (!listing || listing->entries.empty()) return nullptr;
  Pack& pack = packs.emplace_back(Pack{.path = map.path, .format = listing->format});
  pack.tree =
      fmt::format("{}/{}_files", map.pack->tree, portable_name(map.name_without_extension()));
  pack.is_in_a_map = true;
  for (const ArchiveEntry& entry : listing->entries) pack.add(entry.name, map.path / entry.name);
  return &pack;
}

}  // namespace kiln::pack
