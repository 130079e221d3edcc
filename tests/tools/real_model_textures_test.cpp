#include <cmath>
#include <numeric>
#include <set>

#include "kiln/core/convert.hpp"
#include "kiln/core/text.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/test.hpp"
#include "kiln/tests/support/textured_models.hpp"

// The measure is that of the corpus's ship/README.md.
namespace kiln::test {
namespace {

using scene::Slot;

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Image rgba_of(const scene::Picture& picture) {
  return convert(decode_texture(picture.bytes).texture.base(), {});
}

/// The image at a place from 0 to 1, interpolated and clamped.
std::array<double, 4> sample(const Image& image, double u, double v) {
  const double x = std::clamp(u * image.width() - 0.5, 0.0, image.width() - 1.0);
  const double y = std::clamp(v * image.height() - 0.5, 0.0, image.height() - 1.0);
  const auto left = static_cast<int>(x);
  const auto top = static_cast<int>(y);
  const int right = std::min(left + 1, image.width() - 1);
  const int bottom = std::min(top + 1, image.height() - 1);
  std::array<double, 4> color{};
  for (int c = 0; c < 4; ++c) {
    const auto along = [&](int row) {
      return image.texel(left, row)[c] * (1 - (x - left)) + image.texel(right, row)[c] * (x - left);
    };
    color[c] = std::floor(along(top) * (1 - (y - top)) + along(bottom) * (y - top) + 0.5);
  }
  return color;
}

/// Empty for a source of one colour.
std::optional<double> psnr(const Image& source, const Image& shipped, Slot slot, bool has_alpha) {
  const int first = slot == Slot::metallic_roughness ? 1 : 0;
  const int end = slot == Slot::occlusion ? 1 : 3;
  double error = 0;
  bool varies = false;
  for (int y = 0; y < source.height(); ++y) {
    for (int x = 0; x < source.width(); ++x) {
      const uint8_t* was = source.texel(x, y);
      const auto is = sample(shipped, (x + 0.5) / source.width(), (y + 0.5) / source.height());
      for (int c = first; c < end; ++c) {
        const double miss = has_alpha ? (was[c] * was[3] - is[c] * is[3]) / 255 : was[c] - is[c];
        error += miss * miss;
      }
      varies = varies || !std::equal(was, was + 4, source.row(0));
    }
  }
  if (!varies) return std::nullopt;
  const double samples = static_cast<double>(source.texel_count()) * (end - first);
  return std::min(50.0, 10 * std::log10(255 * 255 * samples / error));
}

/// Of the base colours, and of the other maps.
std::array<std::vector<double>, 2> measure(const scene::Scene& source,
                                           const ShippedModel& shipped) {
  std::array<std::vector<double>, 2> figures;
  std::set<std::pair<uint32_t, Slot>> seen;
  REQUIRE((source.pictures.empty() || shipped.model.materials.size() == source.materials.size()));
  for (size_t index = 0; index < source.materials.size(); ++index) {
    const scene::Material& material = source.materials[index];
    for (const scene::TextureUse& use : material.textures) {
      if (use.slot == Slot::extension || !seen.emplace(use.picture, use.slot).second) continue;
      const bool is_base = use.slot == Slot::base_color;
      const std::optional<double> figure =
          psnr(rgba_of(source.pictures[use.picture]), rgba_of(shipped.picture(use.slot, index)),
               use.slot, is_base && material.alpha_mode != scene::AlphaMode::opaque);
      if (figure) figures[is_base ? 0 : 1].push_back(*figure);
    }
  }
  return figures;
}

}  // namespace

TEST_CASE(
    "model textures: real models for the web are smaller than glTF-Transform's, and look as good") {
  REQUIRE_CORPUS();
  constexpr size_t bytes_column = 6, psnr_column = 8;
  const Bytes table = read_bytes(corpus() / "ship/peers.tsv");
  const Sandbox box;
  std::vector<double> log_ratios;
  std::array<std::vector<double>, 2> gains;
  for (const std::string_view line : split(text_of(table), '\n')) {
    const std::vector<std::string_view> row = split(line, '\t');
    if (line.empty() || row[0] == "model") continue;
    const auto number = [&](size_t column) { return std::stod(std::string(row.at(column))); };
    const ShippedModel shipped =
        ship_model(box, fmt::format("\"$CORPUS/{}\" --profile web --max-size 1024", row[0]));
    log_ratios.push_back(
        std::log(static_cast<double>(box.bytes("shipped.glb").size()) / number(bytes_column)));
    const auto figures = measure(load_model(corpus() / row[0]).model, shipped);
    for (const size_t kind : {0, 1}) {
      if (figures[kind].empty()) continue;
      gains[kind].push_back(mean(figures[kind]) - number(psnr_column + kind));
      CAPTURE(row[0], kind);
      CHECK(gains[kind].back() >= -2);
    }
  }
  CHECK(std::exp(mean(log_ratios)) <= 0.85);
  CHECK(mean(gains[0]) >= -0.5);
  CHECK(mean(gains[1]) >= -1);
}

}  // namespace kiln::test
