#include "kiln/pipelines/recipes/common/channel_option.hpp"

#include <deque>

#include "kiln/core/measure.hpp"
#include "kiln/pipelines/recipe/record.hpp"
#include "kiln/texture/channels.hpp"

namespace kiln {
namespace {

constexpr std::string_view letters = "rgba";

const auto to = make_channel_option("to", "The channel to replace.", Default::none);
const auto file = input_option("file", "The image to take it from.");
const auto from =
    make_channel_option("from", "The channel to take: of the file, else of the input.");
const auto invert = toggle_option("invert", false, "Take 1 - value, as from gloss to roughness.");
const auto fallback = number_option("default", std::nullopt, {0, 1},
                                    "The value where the file is absent, or none is named.");

GivenChannel make_channel(const OptionValues& fields) {
  if (!fields.has(to)) refuse("a channel needs to=r, g, b or a");
  if (!fields.has(file) && !fields.has(fallback) && !fields.has(from)) {
    refuse("a channel needs file=FILE, default=VALUE, or from= for one of the input's own");
  }
  return {fields.get(to), fields.find(file), fields.find(from), fields.get(invert),
          fields.find(fallback)};
}

void require_channel(const Image& image, int channel) {
  const Layout& layout = image.layout();
  if (channel == alpha_index ? !layout.has_alpha()
                             : !layout.is_gray() && channel >= layout.color_count()) {
    fail(ErrorKind::invalid, "it has no channel {}", letters[channel]);
  }
}

void require_same_shape(const Path& path, const Image& map, const Bake& bake, const Image& input) {
  if (have_same_shape(size_of(map), size_of(input))) return;
  fail(ErrorKind::invalid, "{}: it is {}x{}, and cannot be resampled to the shape of '{}', {}x{}",
       path.string(), map.width(), map.height(), bake.input().string(), input.width(),
       input.height());
}

}  // namespace

Option<int> make_channel_option(std::string name, std::string help, Default usual) {
  return choice_option<int>(std::move(name), {{"r", 0}, {"g", 1}, {"b", 2}, {"a", alpha_index}},
                            std::move(help), usual);
}

const Option<GivenChannel> channel_option = records_option(
    "channel", {&to, &file, &from, &invert, &fallback},
    "Replace one channel of the input, with another file's or with a value.", make_channel);

void check_channels(const Job& job) {
  const std::vector<GivenChannel> channels = job.options.all(channel_option);
  for (const GivenChannel& channel : channels) {
    if (std::ranges::count(channels, channel.to, &GivenChannel::to) > 1) {
      refuse("--channel to={} is given twice", letters[channel.to]);
    }
  }
}

Image read_map_with(Bake& bake, const Path& path, int channel) {
  Texture texture = read_texture_file(bake, path, true).texture;
  return concerning(path.string(), [&] {
    Image image = only_image(std::move(texture));
    require_channel(image, channel);
    repair_non_finite(image);
    return image;
  });
}

bool is_present(Bake& bake, const Path& path) {
  // Only what is read or missed counts for the cache.
  return bake.files.read_if_present(path).has_value();
}

Image with_channels(Bake& bake, const Image& input, Sampling sampling) {
  std::deque<Image> maps;
  std::vector<ChannelFill> fills;
  for (const GivenChannel& given : bake.options.all(channel_option)) {
    ChannelFill& fill = fills.emplace_back(
        ChannelFill{.to = given.to, .from = given.from.value_or(0), .invert = given.invert});
    if (given.fallback && (!given.file || !is_present(bake, *given.file))) {
      fill.value = *given.fallback;
    } else if (given.file) {
      fill.image = &maps.emplace_back(read_map_with(bake, *given.file, fill.from));
      require_same_shape(*given.file, *fill.image, bake, input);
    } else {
      require_channel(input, fill.from);
      fill.image = &input;
    }
  }
  return fill_channels(input, fills, sampling);
}

}  // namespace kiln
