#include "kiln/formats/palettes/panoply.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/palettes/config_file.hpp"
#include "kiln/formats/text/text_file.hpp"

namespace kiln {
namespace {

constexpr int max_roots = 8;

/// Empty if the variable is not set.
template <class T>
std::vector<T> list_of(const ConfigVariables& config, const std::string& name) {
  std::vector<T> list;
  const auto found = config.find(name);
  if (found == config.end()) return list;
  for (const ConfigVariable::Value& value : found->second.values) {
    const double* number = std::get_if<double>(&value);
    if constexpr (std::is_same_v<T, std::string>) {
      list.push_back(number != nullptr ? fmt::format("{}", *number) : std::get<std::string>(value));
    } else if (number != nullptr && std::abs(*number) < 1e6) {
      list.push_back(static_cast<T>(*number));
    } else {
      fail(ErrorKind::invalid, "line {}: {} needs numbers, of less than a million",
           found->second.line, name);
    }
  }
  return list;
}

std::string text_at(const ConfigVariables& config, const std::string& name,
                    const std::string& fallback) {
  const std::vector<std::string> list = list_of<std::string>(config, name);
  return list.empty() ? fallback : list.front();
}

std::string with_slashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path;
}

ConfigVariables with_roots(ConfigVariables config, FileReader& files, const Path& folder) {
  std::string root = text_at(config, "RootConfigFilename", "");
  for (int count = 0; !root.empty(); ++count) {
    if (count == max_roots)
      fail(ErrorKind::limit, "RootConfigFilename leads on through more than {} files", max_roots);
    const Path path = folder / with_slashes(root);
    const Bytes bytes = files.read(path);
    ConfigVariables more =
        concerning(path.string(), [&] { return parse_config(decode_text(bytes)); });
    root = text_at(more, "RootConfigFilename", "");
    config.merge(more);
  }
  return config;
}

Palette::Zone read_zone(const ConfigVariables& config, const std::string& name) {
  const std::string ids = name + "_color_id";
  const auto variable = [&](const std::string& key) -> const ConfigVariable& {
    const auto found = config.find(key);
    if (found != config.end()) return found->second;
    fail(ErrorKind::invalid, "line {}: the mask '{}' needs a list {}",
         config.at("mask_extensions").line, name, key);
  };
  const size_t count = variable(ids).values.size();
  const auto column = [&](const std::string& suffix) {
    const ConfigVariable& list = variable(name + suffix);
    if (list.values.size() != count) {
      fail(ErrorKind::invalid, "line {}: {} has {}, but {} on line {} has {}", list.line,
           name + suffix, counted(list.values.size(), "value"), ids, variable(ids).line, count);
    }
    return list_of<float>(config, name + suffix);
  };
  const std::vector<float> hues = column("_hues");
  const std::vector<float> lightness = column("_lightness");
  const std::vector<float> saturations = column("_saturations");
  const std::vector<float> luminosities = column("_luminosities");
  // The misspelling is the original's.
  const std::vector<float> contrasts =
      column(config.contains(name + "_contrasts") ? "_contrasts" : "_constrasts");
  Palette::Zone zone{.name = name, .ids = list_of<std::string>(config, ids)};
  for (size_t i = 0; i < count; ++i)
    zone.colors.push_back({hues[i], lightness[i], saturations[i], luminosities[i], contrasts[i]});
  return zone;
}

}  // namespace

Palette parse_panoply(std::string_view text, FileReader& files, const Path& folder) {
  const ConfigVariables config = with_roots(parse_config(text), files, folder);
  if (!config.contains("mask_extensions"))
    fail(ErrorKind::invalid, "the list mask_extensions is missing");
  Palette palette{.separator = text_at(config, "default_separator", "_"),
                  .output_format = text_at(config, "output_format", "tga")};
  for (const std::string& name : list_of<std::string>(config, "mask_extensions"))
    palette.zones.push_back(read_zone(config, name));
  for (const std::string& path : list_of<std::string>(config, "additionnal_paths"))
    palette.mask_folders.push_back(with_slashes(path));
  return palette;
}

}  // namespace kiln
