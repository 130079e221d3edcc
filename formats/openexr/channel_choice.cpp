#include "kiln/formats/openexr/channel_choice.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "kiln/core/text.hpp"

namespace kiln {
namespace {

using Kind = ChannelChoice::Kind;

/// Whole names, by their last word in lower case.
using Layer = std::map<std::string, std::string>;

std::string last_word(std::string_view name) { return fold_case(name.substr(name.rfind('.') + 1)); }

std::string take(Layer& layer, std::initializer_list<const char*> words) {
  for (const char* word : words) {
    if (auto found = layer.extract(word)) return std::move(found.mapped());
  }
  return {};
}

/// All but alpha, which is taken out of `layer` already.
ChannelChoice choose_colors(Layer layer) {
  const std::vector rgb{take(layer, {"r", "red"}), take(layer, {"g", "green"}),
                        take(layer, {"b", "blue"})};
  const auto missing = std::ranges::count(rgb, "");
  if (missing <= 1) return {.kind = Kind::color, .names = rgb};
  if (layer.contains("x") && layer.contains("y")) {
    return {.kind = Kind::vector,
            .names = {take(layer, {"x"}), take(layer, {"y"}), take(layer, {"z"})}};
  }
  if (layer.contains("y") && layer.contains("ry") && layer.contains("by")) {
    return {
        .kind = Kind::color, .names = {layer["ry"], layer["y"], layer["by"]}, .is_chroma = true};
  }
  if (layer.contains("y")) return {.kind = Kind::luminance, .names = {layer["y"]}};
  if (missing == 2) return {.kind = Kind::luminance, .names = {std::ranges::max(rgb)}};
  if (layer.contains("u") && layer.contains("v")) {
    return {.kind = Kind::vector, .names = {layer["u"], layer["v"], take(layer, {"w"})}};
  }
  if (layer.size() > 1) layer.erase("z");  // Depth.
  if (layer.empty()) return {};
  ChannelChoice choice{.kind = layer.size() == 1 ? Kind::lone : Kind::unknown};
  for (const auto& [word, name] : layer) choice.names.push_back(name);
  if (layer.size() > 1) choice.names.resize(3);
  return choice;
}

ChannelChoice choose_in(Layer layer) {
  const std::string alpha = take(layer, {"a", "alpha"});
  ChannelChoice choice = choose_colors(std::move(layer));
  if (choice.kind == Kind::none) return {.kind = Kind::lone, .names = {alpha}};
  if (!alpha.empty()) choice.names.push_back(alpha);
  choice.channels = picture_channels(static_cast<int>(choice.names.size()));
  if (choice.channels == Channels::rgb && choice.names.back().empty()) {
    choice.names.pop_back();
    choice.channels = Channels::rg;
  }
  return choice;
}

auto fitness(const ChannelChoice& choice) {
  return std::tuple(
      choice.kind >= Kind::luminance, choice.kind != Kind::none && choice.layer.empty(),
      is_one_of(last_word(choice.layer), "combined", "beauty", "rgba", "rgb", "color"),
      choice.kind);
}

}  // namespace

bool ChannelChoice::is_better_than(const ChannelChoice& other) const {
  return fitness(*this) > fitness(other);
}

ChannelChoice choose_channels(std::span<const std::string> names) {
  std::map<std::string, Layer> layers;
  for (const std::string& name : names) {
    const size_t dot = name.rfind('.');
    layers[name.substr(0, dot == std::string::npos ? 0 : dot)].emplace(last_word(name), name);
  }
  ChannelChoice best;
  for (const auto& [prefix, layer] : layers) {
    ChannelChoice choice = choose_in(layer);
    choice.layer = prefix;
    if (choice.is_better_than(best)) best = std::move(choice);
  }
  return best;
}

}  // namespace kiln
