#include "kiln/multipass/flatten.hpp"

#include <glm/matrix.hpp>

#include "kiln/core/largest.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/texture/mips.hpp"

namespace kiln::multipass {
namespace {

using glm::vec2;
using glm::vec3;
using glm::vec4;
using scene::AlphaMode;

constexpr float unseen = 1.5F / 255;
/// What a surface that is not opaque is guessed to have behind it.
constexpr vec3 usual_backdrop(0.2F);

void put(Image& image, int x, int y, vec4 color) {
  for (int c = 0; c < 4; ++c) {
    image.texel(x, y)[c] = static_cast<uint8_t>(std::lrint(std::clamp(color[c], 0.0F, 1.0F) * 255));
  }
}

bool has_pattern(const Stage& stage) { return stage.image >= 0 && !stage.is_reflection; }

Response respond_to_gray(std::span<const Stage> stages, float vertex_alpha) {
  return respond(stages, std::vector(stages.size(), vec4(0.5F, 0.5F, 0.5F, 1)), vertex_alpha);
}

/// The stage whose texels change the picture most. One that is not stretched counts for more, as it
/// is usually the wall itself. -1 if none has a pattern.
int leading_stage(std::span<const Stage> stages, std::span<const Image> images,
                  float vertex_alpha) {
  std::vector<vec4> means(stages.size(), vec4(1));
  for (size_t i = 0; i < stages.size(); ++i) {
    if (stages[i].image >= 0) means[i] = mean_of(images[stages[i].image]);
  }
  int leader = -1;
  float most = -1;
  for (int i = 0; i < std::ssize(stages); ++i) {
    if (!has_pattern(stages[i])) continue;
    const auto shown = [&](vec4 texel) {
      std::vector<vec4> texels = means;
      texels[i] = texel;
      return draw(stages, {texels, 0.5F, vertex_alpha, usual_backdrop.x});
    };
    float weight = largest(abs(shown(vec4(vec3(means[i]), 1)) - shown(vec4(0))));
    if (stages[i].uvs == same_uvs) weight *= 4;
    if (weight > most) std::tie(leader, most) = std::pair(i, weight);
  }
  return leader;
}

/// Where a stage's texels lie on the leader's tile.
class Layer {
 public:
  Layer(const Stage& stage, const Stage& leader, std::span<const Image> images)
      : clamps_(stage.clamps) {
    if (stage.image < 0) return;
    const Image& image = images[stage.image];
    if (stage.is_reflection) {
      constant_ = mean_of(image);
      return;
    }
    image_ = image;
    if (stage.uvs == leader.uvs) return;
    const glm::mat3 lead = matrix_of(leader.uvs);
    if (!std::isnormal(determinant(lead))) return;
    uvs_ = matrix_of(stage.uvs) * inverse(lead);
    if (leader.clamps || stage.clamps) return;
    // The tile must still meet itself.
    const glm::mat2 whole(round(uvs_[0]), round(uvs_[1]));
    const bool is_flattened = determinant(whole) == 0;
    uvs_[0] = is_flattened ? vec2(std::max(1.0F, std::abs(whole[0].x)), 0) : whole[0];
    uvs_[1] = is_flattened ? vec2(0, std::max(1.0F, std::abs(whole[1].y))) : whole[1];
  }

  /// How many of its texels cross the tile.
  vec2 density() const {
    const vec2 size(image_.width(), image_.height());
    return {length(uvs_[0] * size), length(uvs_[1] * size)};
  }

  /// So that it does not alias on a tile of that size.
  void shrink_for(vec2 tile) {
    const vec2 crowding = density() / tile;
    if (const float most = std::max(crowding.x, crowding.y); most > 1.5F) {
      const auto side = static_cast<float>(std::max(image_.width(), image_.height()));
      const int smaller = std::max(1, static_cast<int>(side / most));
      image_ = build_mips(Texture(std::move(image_)), {.mips = false, .max_size = smaller}).base();
    }
  }

  vec4 at(vec2 uv) const {
    return image_.texel_count() == 0 ? constant_ : sample(image_, uvs_ * vec3(uv, 1), clamps_);
  }

 private:
  Image image_;
  vec4 constant_{1};
  glm::mat3x2 uvs_{1};
  bool clamps_;
};

/// Whether stages that all draw one image show this texel of it as a plain material would.
bool shows_plainly(std::span<const Stage> stages, float vertex_alpha, vec4 texel, bool is_lit,
                   AlphaMode mode) {
  std::vector<vec4> texels(stages.size(), vec4(1));
  for (size_t i = 0; i < stages.size(); ++i) {
    if (stages[i].image >= 0) texels[i] = texel;
  }
  const Response found = respond(stages, texels, vertex_alpha);
  float alpha = mode == AlphaMode::blend ? texel.a : 1;
  if (mode == AlphaMode::mask && texel.a < stages.front().alpha_range[0]) alpha = 0;
  const vec3 shown = vec3(texel) * alpha;
  return largest(abs(found.albedo - (is_lit ? shown : vec3(0))) +
                 abs(found.glow - (is_lit ? vec3(0) : shown)) + abs(found.through - (1 - alpha))) <
         unseen;
}

/// Most surfaces are one image, lit or not, which then needs no drawing.
bool show_only(const Stage& leader, std::span<const Stage> stages, float vertex_alpha, Flat& flat) {
  const auto is_own = [&](const Stage& stage) {
    return stage.image < 0 ||
           (stage.image == leader.image && stage.uvs == leader.uvs && !stage.is_reflection);
  };
  if (!std::ranges::all_of(stages, is_own)) return false;
  const float cutoff = stages.front().alpha_range[0];
  const auto behave_as = [&](bool is_lit, AlphaMode mode) {
    return std::ranges::all_of(
        std::array{vec4(0.9F, 0.5F, 0.1F, 1), vec4(0.2F, 0.7F, 0.4F, 0.6F), vec4(0.3F, 0, 1, 0)},
        [&](vec4 texel) { return shows_plainly(stages, vertex_alpha, texel, is_lit, mode); });
  };
  for (const AlphaMode mode : {AlphaMode::opaque, AlphaMode::mask, AlphaMode::blend}) {
    for (const bool is_lit : {true, false}) {
      if (!behave_as(is_lit, mode)) continue;
      flat.is_lit = is_lit;
      flat.alpha_mode = mode;
      if (mode == AlphaMode::mask) flat.alpha_cutoff = cutoff;
      return true;
    }
  }
  return false;
}

/// The response of every texel of a tile.
struct Tile {
  int width = 1;
  int height = 1;
  std::vector<Response> responses;
  std::vector<vec3> own_colors;  ///< The leader's, for where nothing is drawn.
};

Tile draw_tile(std::span<const Stage> stages, std::span<const Image> images, int leader,
               float vertex_alpha) {
  std::vector<Layer> layers;
  layers.reserve(stages.size());
  for (const Stage& stage : stages) layers.emplace_back(stage, stages[leader], images);
  // A finer stage may double the leader's size, while the tile stays small.
  const vec2 own = max(layers[leader].density(), 1.0F);
  vec2 size = own;
  for (const Layer& layer : layers) size = max(size, min(layer.density(), min(own * 4.0F, 512.0F)));
  Tile tile{static_cast<int>(size.x), static_cast<int>(size.y)};
  for (Layer& layer : layers) layer.shrink_for(size);
  tile.responses.resize(static_cast<size_t>(tile.width) * tile.height);
  tile.own_colors.resize(tile.responses.size());
  parallel_rows(tile.height, 16 * tile.width * stages.size(), [&](int first, int end) {
    std::vector<vec4> texels(stages.size());
    for (int y = first; y < end; ++y) {
      for (int x = 0; x < tile.width; ++x) {
        const vec2 uv = (vec2(x, y) + 0.5F) / vec2(tile.width, tile.height);
        for (size_t i = 0; i < layers.size(); ++i) texels[i] = layers[i].at(uv);
        const size_t at = static_cast<size_t>(y) * tile.width + x;
        tile.responses[at] = respond(stages, texels, vertex_alpha);
        tile.own_colors[at] = texels[leader];
      }
    }
  });
  return tile;
}

Image paint(const Tile& tile, const auto& color_of) {
  Image image(tile.width, tile.height, stage_layout);
  for (int y = 0, at = 0; y < tile.height; ++y) {
    for (int x = 0; x < tile.width; ++x, ++at) {
      vec4 color = color_of(tile.responses[at]);
      // Filtering lets the colour of a hole seep out.
      if (color.a == 0) color = {tile.own_colors[at], 0};
      put(image, x, y, color);
    }
  }
  return image;
}

void paint_tile(const Tile& tile, Flat& flat) {
  double albedo = 0;
  double glow = 0;
  bool glows = false;
  for (const Response& each : tile.responses) {
    albedo += largest(each.albedo);
    glow += largest(each.glow);
    glows = glows || largest(each.glow) > 4 * unseen;
    const bool is_hole = largest(abs(each.through - 1.0F) + each.glow + each.albedo) < unseen;
    if (is_hole && flat.alpha_mode == AlphaMode::opaque) flat.alpha_mode = AlphaMode::mask;
    if (!is_hole && largest(each.through) > unseen) flat.alpha_mode = AlphaMode::blend;
  }
  if (flat.alpha_mode == AlphaMode::blend) {
    // One layer must do for both, and follows the light if most of it does.
    flat.is_lit = albedo / 2 > glow;
    flat.color = paint(tile, [&](const Response& each) {
      const vec4 half_lit =
          nearest_blend(each.glow + each.albedo / 2.0F, each.through, usual_backdrop);
      return flat.is_lit ? vec4(vec3(half_lit) * 2.0F, half_lit.a) : half_lit;
    });
    return;
  }
  flat.is_lit = albedo > glow / 50;
  const auto part = [&](vec3 Response::* member) {
    return paint(tile, [&](const Response& each) {
      return vec4(each.*member, largest(each.through) > 0.5F && member != &Response::glow ? 0 : 1);
    });
  };
  if (flat.is_lit) {
    flat.color = part(&Response::albedo);
    if (glows) flat.glow = part(&Response::glow);
    return;
  }
  flat.color = paint(tile, [](const Response& each) {
    return vec4(each.glow + each.albedo / 2.0F, largest(each.through) > 0.5F ? 0 : 1);
  });
}

}  // namespace

Fading fading_of(std::span<const Stage> stages) {
  const auto is_unused = [](const Stage& each) { return each.vertex_alpha == VertexAlpha::unused; };
  if (std::ranges::all_of(stages, is_unused)) return Fading::none;
  const float at_zero = largest(respond_to_gray(stages, 0).through);
  const float at_one = largest(respond_to_gray(stages, 1).through);
  if (std::max(at_zero, at_one) > unseen) {
    const auto strength = [&](float alpha) {
      const Response found = respond_to_gray(stages, alpha);
      return largest(found.glow + found.albedo + abs(found.through - 1.0F));
    };
    if (std::abs(strength(1) - strength(0)) < unseen) return Fading::none;
    return strength(1) > strength(0) ? Fading::in : Fading::out;
  }
  // Only a blend by that alpha shows it.
  const auto blends = [&](const Stage& each) {
    return !is_unused(each) && (each.source == Factor::source_alpha || each.alpha_range[0] > 0 ||
                                each.destination == Factor::source_alpha);
  };
  return std::ranges::any_of(stages, blends) ? Fading::terrain : Fading::none;
}

Flat flatten(std::span<const Stage> stages, std::span<const Image> images, float vertex_alpha) {
  const int leader = leading_stage(stages, images, vertex_alpha);
  Flat flat;
  if (leader >= 0) {
    flat.uvs = stages[leader].uvs;
    flat.clamps = stages[leader].clamps;
    if (show_only(stages[leader], stages, vertex_alpha, flat)) {
      flat.source = stages[leader].image;
      flat.color = images[flat.source];
      return flat;
    }
  }
  paint_tile(draw_tile(stages, images, std::max(leader, 0), vertex_alpha), flat);
  return flat;
}

Image glow_overlay(const Flat& flat) {
  Image overlay(flat.glow.width(), flat.glow.height(), stage_layout);
  for (int y = 0; y < overlay.height(); ++y) {
    for (int x = 0; x < overlay.width(); ++x) {
      const auto color_of = [&](const Image& image) {
        return vec3(image.texel(x, y)[0], image.texel(x, y)[1], image.texel(x, y)[2]) / 255.0F;
      };
      const vec4 layer = nearest_blend(color_of(flat.glow), vec3(1), color_of(flat.color) / 2.0F);
      put(overlay, x, y, layer);
    }
  }
  return overlay;
}

float make_headroom(Image& image, float most) {
  if (most <= 1) return 1;
  std::array<size_t, 256> counts{};
  const std::span<uint8_t> bytes = image.bytes();
  for (size_t at = 0; at < bytes.size(); at += 4) {
    ++counts[std::max({bytes[at], bytes[at + 1], bytes[at + 2]})];
  }
  // A few sparks may clip.
  int brightest = 255;
  for (size_t clipped = counts[255]; brightest > 1 && clipped <= image.texel_count() / 200;) {
    clipped += counts[--brightest];
  }
  const float factor = std::min(most, 255.0F / static_cast<float>(brightest));
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (at % 4 < 3)
      bytes[at] = std::min<int64_t>(255, std::lrint(factor * static_cast<float>(bytes[at])));
  }
  return factor;
}

}  // namespace kiln::multipass
