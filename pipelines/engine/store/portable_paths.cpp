#include "kiln/pipelines/engine/store/portable_paths.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "kiln/core/text.hpp"
#include "kiln/formats/os/path_text.hpp"

namespace kiln {
namespace {

constexpr char mark = '\0';       // Stands on both sides of a name in a message.
constexpr size_t deepest = 2048;  // No path has more folders.

std::string_view folder_above(std::string_view folder) {
  return folder_part(folder.substr(0, folder.size() - (folder.empty() ? 0 : 1)));
}

/// Whether the folder above cannot be named by leaving a name out.
bool is_top(std::string_view folder) {
  return folder.empty() || folder == "../" || folder.ends_with("/../");
}

bool lies_in(std::string_view path, std::string_view folder) {
  return folder.empty() ? !path.starts_with('/') : path.starts_with(folder);
}

}  // namespace

PortablePaths::PortablePaths(const Recipe& recipe, const Job& job, const Path& scratch)
    : files_(planned_reads(recipe, job)), first_output_(files_.size()) {
  std::ranges::move(planned_writes(recipe, job), std::back_inserter(files_));
  if (recipe.output == Recipe::Output::folder) output_folder_ = job.output;
  for (size_t i = 0; i < files_.size(); ++i) places_.try_emplace(files_[i].native(), i);

  std::unordered_set<std::string_view> awaited;
  for (const Need& need : job.needs) awaited.insert(need.path.native());
  const std::string in_scratch = (scratch / "").native();
  std::vector<Side> sides(files_.size(), outputs);
  for (size_t i = 0; i < first_output_; ++i) {
    const std::string& file = files_[i].native();
    if (!awaited.contains(file)) sides[i] = sources;
    if (i > 0 && !scratch.empty() && file.starts_with(in_scratch)) sides[i] = helpers;
  }
  // A tool that ignores names gives one result for equal inputs, whether other jobs wrote them or
  // not.
  const bool ignores_names = recipe.ignores_names;
  const std::span reads = std::span(sides).first(first_output_);
  if (ignores_names && std::ranges::count(reads, sources) == 0)
    std::ranges::replace(reads, outputs, sources);
  reads_outputs_ = std::ranges::count(reads, outputs) > 0;

  std::array<std::optional<std::string_view>, 3> common{std::nullopt, std::nullopt, in_scratch};
  for (size_t i = 0; i < files_.size(); ++i) {
    std::optional<std::string_view>& folder = common[sides[i]];
    if (!folder) folder = folder_part(files_[i].native());
    while (!files_[i].native().starts_with(*folder)) folder = folder_above(*folder);
  }
  for (const Side side : {sources, outputs, helpers}) anchors_[side] = common[side];

  layout_ = std::to_string(job.inputs.size());
  for (size_t i = 0; i < files_.size(); ++i) {
    const Side side = sides[i];
    const std::string_view below =
        std::string_view(files_[i].native()).substr(anchors_[side]->size());
    layout_ += fmt::format("{}{} {} ", mark, name_of(files_[i]), "soh"[side]);
    if (!ignores_names) {
      layout_ += below;
    } else {
      layout_.append(i < first_output_ ? folder_part(below) : "").append(extension_of(files_[i]));
    }
  }
}

std::string PortablePaths::name_of(const Path& path) const {
  const std::string_view text = path.native();
  if (const auto place = places_.find(text); place != places_.end()) {
    return fmt::format("#{}", place->second);
  }
  return name_from(may_write(path) || !anchors_[sources] ? outputs : sources, path);
}

std::optional<std::string> PortablePaths::name_among_outputs(const Path& path) const {
  if (!reads_outputs_ || !anchors_[sources] || places_.contains(path.native())) return std::nullopt;
  const auto shared_with = [&](Side side) {
    std::string_view folder = *anchors_[side];
    while (!path.native().starts_with(folder)) folder = folder_above(folder);
    return folder.size();
  };
  if (shared_with(outputs) <= shared_with(sources)) return std::nullopt;
  return name_from(outputs, path);
}

std::string PortablePaths::name_from(Side side, const Path& path) const {
  const std::string_view text = path.native();
  std::string_view folder = anchors_[side] ? std::string_view(*anchors_[side]) : "";
  int steps_up = 0;
  for (; !is_top(folder) && !lies_in(text, folder); ++steps_up) folder = folder_above(folder);
  if (!anchors_[side] || !lies_in(text, folder)) return fixed_name(path);
  return fmt::format("{}{}:{}", "so"[side], steps_up, text.substr(folder.size()));
}

Path PortablePaths::path_of(std::string_view name) const {
  const char kind = name.empty() ? mark : name.front();
  if (kind == '=') return name.substr(1);
  size_t number = 0;
  const char* end = name.data() + name.size();
  const char* rest = name.empty() ? end : std::from_chars(name.data() + 1, end, number).ptr;
  if (kind == '#' && number < files_.size()) return files_[number];
  const std::optional<std::string>& anchor = anchors_[kind == 'o' ? outputs : sources];
  if ((kind != 's' && kind != 'o') || !anchor || rest == end) {
    fail(ErrorKind::invalid, "'{}' is no file of this job", name);
  }
  std::string folder = *anchor;
  for (size_t step = 0; step < std::min(number, deepest) && folder != "/"; ++step) {
    if (is_top(folder)) {
      folder += "../";
    } else {
      folder.resize(folder_above(folder).size());
    }
  }
  return folder.append(rest + 1, end);
}

bool PortablePaths::may_write(const Path& path) const {
  const auto place = places_.find(path.native());
  if (place != places_.end()) return place->second >= first_output_;
  if (!output_folder_) return false;
  const Path below = path.lexically_relative(*output_folder_);
  return !below.empty() && std::find(below.begin(), below.end(), "..") == below.end();
}

std::string PortablePaths::with_names(std::string text, std::span<const Path> paths) const {
  std::ranges::replace(text, mark, ' ');
  std::string named;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = std::string_view(text).substr(at);
    const Path* longest = nullptr;
    if (at == 0 || std::string_view(" '(").find(text[at - 1]) != std::string_view::npos) {
      for (const Path& path : paths) {
        const size_t size = path.native().size();
        const bool is_whole = rest.starts_with(path.native()) &&
                              (size == rest.size() || rest.find_first_of(" ':,;)", size) == size);
        if (is_whole && (longest == nullptr || size > longest->native().size())) longest = &path;
      }
    }
    named += longest != nullptr ? mark + name_of(*longest) + mark : text.substr(at, 1);
    at += longest != nullptr ? longest->native().size() : 1;
  }
  return named;
}

std::string PortablePaths::with_paths(std::string_view text) const {
  std::string plain;
  bool is_name = false;
  for (const std::string_view piece : split(text, mark)) {
    plain += is_name ? path_of(piece).native() : std::string(piece);
    is_name = !is_name;
  }
  return plain;
}

}  // namespace kiln
