#include "kiln/formats/palettes/palette_file.hpp"

#include <charconv>
#include <cmath>
#include <set>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/palettes/panoply.hpp"
#include "kiln/formats/text/edited_json.hpp"
#include "kiln/formats/text/text_file.hpp"
#include "kiln/formats/textures/write_texture.hpp"

namespace kiln {
namespace {

constexpr int palette_version = 1;

std::optional<float> number_at(const Json& object, std::string_view key, double limit) {
  const Json* value = object.find(key);
  if (value == nullptr || value->is_null()) return std::nullopt;
  const double number = concerning(key, [&] { return value->number(); });
  if (std::abs(number) > limit)
    fail(ErrorKind::invalid, "{}: {} is not within -{} to {}", key, number, limit, limit);
  return static_cast<float>(number);
}

ZoneColor parse_color(const Json& json) {
  json.allow_only({"id", "color", "hue", "lightness", "saturation", "luminosity", "contrast"});
  ZoneColor color{number_at(json, "hue", 360), number_at(json, "lightness", 1).value_or(0),
                  number_at(json, "saturation", 1).value_or(0),
                  number_at(json, "luminosity", 255).value_or(0),
                  number_at(json, "contrast", 100).value_or(0)};
  if (const Json* hex = json.find("color")) {
    color.mean = parse_hex_color(hex->string());
    if (!color.mean) fail(ErrorKind::invalid, "color: expected #rrggbb, but found {}", hex->dump());
  }
  if (const std::string_view cause = contradiction_in(color); !cause.empty())
    fail(ErrorKind::invalid, "{}", cause);
  return color;
}

MaskChannel parse_channel(const std::string& text) {
  std::vector<std::string> names;
  for (const auto& [name, channel] : mask_channel_names()) {
    if (name == fold_case(text)) return channel;
    names.push_back(name);
  }
  fail(ErrorKind::invalid, "channel: expected {}, but found '{}'", list_in_words(names), text);
}

Palette::Zone parse_zone(const Json& json) {
  json.allow_only({"name", "channel", "invert", "colors"});
  Palette::Zone zone{json.at("name").string()};
  if (const Json* channel = json.find("channel"))
    zone.reading.channel = parse_channel(channel->string());
  if (const Json* invert = json.find("invert")) zone.reading.invert = invert->boolean();
  for (const Json& color : json.at("colors").array()) {
    concerning(fmt::format("colour {}", zone.colors.size() + 1), [&] {
      zone.colors.push_back(parse_color(color));
      zone.ids.push_back(color.at("id").string());
    });
  }
  return zone;
}

Palette parse_json_palette(const Json& json) {
  const Json& version = json.at("version");
  if (concerning("version", [&] { return version.number(); }) != palette_version) {
    fail(ErrorKind::unsupported, "the version is {}, but this Kiln reads version {}",
         version.dump(), palette_version);
  }
  json.allow_only({"version", "separator", "output_format", "zones"});
  Palette palette;
  if (const Json* separator = json.find("separator")) palette.separator = separator->string();
  if (const Json* format = json.find("output_format")) palette.output_format = format->string();
  for (const Json& zone : json.at("zones").array()) {
    palette.zones.push_back(concerning(fmt::format("zone {}", palette.zones.size() + 1),
                                       [&] { return parse_zone(zone); }));
  }
  return palette;
}

/// They become parts of file names.
void check_names(std::span<const std::string> names, std::string_view what) {
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (name.find_first_of("/\\") != std::string::npos || printable(name) != name) {
      fail(ErrorKind::invalid, "the {} '{}' cannot be part of a file's name", what,
           printable(name));
    }
    if (!seen.insert(fold_case(name)).second)
      fail(ErrorKind::invalid, "the {} '{}' stands twice", what, name);
  }
}

void check(const Palette& palette) {
  if (palette.zones.empty()) fail(ErrorKind::invalid, "the palette has no zones");
  std::vector<std::string> names;
  for (const Palette::Zone& zone : palette.zones) {
    if (zone.colors.empty()) fail(ErrorKind::invalid, "the zone '{}' has no colours", zone.name);
    check_names(zone.ids, "colour id");
    if (zone.name.empty() || zone.name.starts_with(' ') || zone.name.ends_with(' ')) {
      fail(ErrorKind::invalid, "the zone's name '{}' is empty or has spaces around it", zone.name);
    }
    names.push_back(zone.name);
  }
  check_names(names, "zone");
  check_names({&palette.separator, 1}, "separator");
  if (!palette.output_format.empty() && !container_for(palette.output_format)) {
    fail(ErrorKind::unsupported, "output_format: Kiln writes no '{}' files", palette.output_format);
  }
}

/// For a file of any extension: it has a quoted key, and none of the names that a configuration
/// needs.
bool is_json(std::string_view text) {
  const size_t brace = text.find('{');
  return brace != std::string_view::npos &&
         text.find("mask_extensions") == std::string_view::npos &&
         text.find("RootConfigFilename") == std::string_view::npos &&
         text.find("\":", brace) != std::string_view::npos;
}

}  // namespace

Palette read_palette(FileReader& files, const Path& path) {
  const Bytes bytes = files.read(path);
  return concerning(path.string(), [&] {
    const std::string text = decode_text(bytes);
    Palette palette = extension_of(path) == "json" || is_json(text)
                          ? parse_json_palette(parse_edited_json(bytes_of(text)))
                          : parse_panoply(text, files, path.parent_path());
    palette.output_format =
        fold_case(palette.output_format.substr(palette.output_format.starts_with('.') ? 1 : 0));
    check(palette);
    return palette;
  });
}

bool looks_like_palette(ByteView bytes) {
  const std::string_view start = text_of(bytes).substr(0, 1 << 16);
  return start.find('\0') == std::string_view::npos &&
         (start.find("mask_extensions") != std::string_view::npos ||
          start.find("\"zones\"") != std::string_view::npos);
}

std::optional<Rgb> parse_hex_color(std::string_view text) {
  if (text.starts_with('#')) text.remove_prefix(1);
  uint32_t bits = 0;
  if ((text.size() != 3 && text.size() != 6) ||
      std::from_chars(text.begin(), text.end(), bits, 16).ptr != text.end())
    return std::nullopt;
  const size_t width = text.size() / 3 * 4;
  const uint32_t full = (1U << width) - 1;
  const auto channel = [&](size_t place) {
    return static_cast<float>((bits >> place * width) & full) / static_cast<float>(full);
  };
  return Rgb{channel(2), channel(1), channel(0)};
}

std::vector<std::pair<std::string, MaskChannel>> mask_channel_names() {
  using enum MaskChannel;
  return {{"auto", automatic}, {"luma", luma}, {"r", r}, {"g", g}, {"b", b}, {"a", a}};
}

std::string_view contradiction_in(const ZoneColor& color) {
  const bool shifts =
      color.hue || color.lightness != 0 || color.saturation != 0 || color.luminosity != 0;
  return color.mean && shifts
             ? "color settles hue, lightness, saturation and luminosity, so leave those out"
             : "";
}

}  // namespace kiln
