#include "kiln/lightmap/styles.hpp"

#include <glm/common.hpp>

#include <algorithm>
#include <cstring>

#include "kiln/core/error.hpp"
#include "kiln/lightmap/light.hpp"

namespace kiln::lightmap {
namespace {

/// Faces can share their luxels, so the size of a file does not bound their sums.
constexpr int64_t max_sum_bytes = int64_t{1} << 31;

/// For each layer that holds a style's flat light, that style's slot.
std::vector<std::optional<size_t>> slots_of(const std::vector<StoredLayer>& layers) {
  std::vector<std::optional<size_t>> slots;
  slots.reserve(layers.size());
  size_t next = 0;
  for (const StoredLayer& layer : layers) {
    const bool is_flat = layer.name == layer_name(next) || layer.name == layer_name(next, "a");
    slots.push_back(is_flat ? std::optional(next++) : std::nullopt);
  }
  return slots;
}

/// Linear light, or display values in 0..255.
glm::vec3 load(const StoredLayer& layer, const uint8_t* luxel) {
  if (has_exponent(layer.encoding)) return decode_exponent(layer.encoding, luxel);
  return layer.channels == Channels::gray ? glm::vec3(luxel[0])
                                          : glm::vec3(luxel[0], luxel[1], luxel[2]);
}

void store(const StoredLayer& layer, glm::vec3 sum, bool keeps_hue, uint8_t* luxel) {
  if (layer.encoding == Encoding::linear) {
    std::memcpy(luxel, &sum, sizeof(sum));
    return;
  }
  sum = DisplayEquation{.most = 255, .keeps_hue = keeps_hue}(sum);
  for (int c = 0; c < layer.stride; ++c) luxel[c] = std::lrint(sum[c]);
}

void sum_on_faces(Lighting& lighting) {
  const StoredLayer& first = lighting.layers.front();
  const std::string name(start_layer);
  const StoredLayer start =
      has_exponent(first.encoding)
          ? StoredLayer{name, Encoding::linear, Channels::rgb, sizeof(glm::vec3)}
          : StoredLayer{name, Encoding::display, first.channels, first.stride};
  const int64_t size = lighting.luxel_count() * start.stride;
  if (size > max_sum_bytes) fail(ErrorKind::limit, "the sum of its styles would take over 2 GiB");
  size_t end = lighting.bytes.size();
  lighting.bytes.resize(end + size);

  const std::vector<std::optional<size_t>> slots = slots_of(lighting.layers);
  std::vector<glm::vec3> sums;
  for (LitFace& face : lighting.faces) {
    sums.assign(static_cast<size_t>(face.width) * face.height, glm::vec3(0));
    for (const auto& [index, offset] : face.luxels) {
      const std::optional<size_t> slot = slots[index];
      if (!slot || lighting.styles_off.contains(face.styles[*slot])) continue;
      const StoredLayer& layer = lighting.layers[index];
      for (size_t i = 0; i < sums.size(); ++i) {
        sums[i] += load(layer, &lighting.bytes[offset + i * layer.stride]);
      }
    }
    face.luxels.push_back({lighting.layers.size(), end});
    for (const glm::vec3 sum : sums) {
      store(start, sum, lighting.display.keeps_hue, &lighting.bytes[end]);
      end += start.stride;
    }
  }
  lighting.layers.push_back(start);
}

}  // namespace

bool starts_with_other_styles(const Lighting& lighting) {
  const auto is_on = [&](int style) { return !lighting.styles_off.contains(style); };
  return std::ranges::any_of(lighting.faces, [&](const LitFace& face) {
    return !is_on(face.styles.front()) || std::ranges::count_if(face.styles, is_on) > 1;
  });
}

void sum_styles(Lighting& lighting) {
  if (!lighting.faces.empty()) sum_on_faces(lighting);
  // A ready-made page has one style.
  for (Page& page : lighting.pages) {
    const PageLayer& light = page.layers.front();
    if (light.encoding == Encoding::data) continue;
    PageLayer start{std::string(start_layer), light.encoding, light.image};
    page.layers.push_back(std::move(start));
  }
}

const PageLayer& light_at_start(const Page& page) {
  const auto start = std::ranges::find(page.layers, start_layer, &PageLayer::name);
  return start != page.layers.end() ? *start : page.layers.front();
}

}  // namespace kiln::lightmap
