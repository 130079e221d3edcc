#include "kiln/formats/models/obj/vertex_colors.hpp"

#include <charconv>

namespace kiln::obj {

using scene::vec3;
using scene::vec4;

void VertexColors::set(size_t vertex, vec3 color, std::optional<float> alpha) {
  numbers_.push_back({vertex, color, alpha});
}

bool VertexColors::add_polypaint(std::string_view digits) {
  constexpr size_t width = 8;
  for (; digits.size() >= width; digits.remove_prefix(width)) {
    uint32_t packed = 0;
    const std::string_view hex = digits.substr(0, width);
    const char* stop = std::from_chars(hex.data(), hex.data() + hex.size(), packed, 16).ptr;
    if (stop != hex.data() + hex.size()) return false;
    polypaint_.push_back(vec3(packed >> 16 & 255, packed >> 8 & 255, packed & 255) / 255.0F);
  }
  return digits.empty();
}

void VertexColors::end_polypaint(size_t vertex_count) {
  if (polypaint_.size() > vertex_count) {
    has_spare_paint_ = true;
  } else {
    size_t vertex = vertex_count - polypaint_.size();
    for (const vec3 color : polypaint_) painted_.push_back({vertex++, color});
  }
  polypaint_.clear();
}

std::vector<std::optional<vec4>> VertexColors::finish(size_t vertex_count,
                                                      importing::Import& import) && {
  end_polypaint(vertex_count);
  if (has_spare_paint_)
    import.warn("its polypaint is left out, as it has more colours than vertices");
  if (numbers_.empty() && painted_.empty()) return {};

  // A float that overshoots is no byte. Alpha may be a float beside bytes.
  constexpr float past_floats = 2;
  float full = 1;
  float opaque = 1;
  for (const Entry& entry : numbers_) {
    if (any(greaterThan(entry.color, vec3(past_floats)))) full = 255;
    if (entry.alpha > past_floats) opaque = 255;
  }
  std::vector<std::optional<vec4>> colors(vertex_count);
  for (const auto& [vertex, color, alpha] : numbers_) {
    const vec4 scaled(color / full, alpha.value_or(opaque) / opaque);
    colors[vertex] = clamp(scaled, 0.0F, 1.0F);
    if (colors[vertex] != scaled) import.warn("vertex colours beyond black and white are clamped");
  }
  for (const Entry& entry : painted_) colors[entry.vertex] = vec4(entry.color, 1);
  return colors;
}

}  // namespace kiln::obj
