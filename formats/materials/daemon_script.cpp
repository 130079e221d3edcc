#include "kiln/formats/materials/daemon_script.hpp"

#include <algorithm>
#include <map>

#include "kiln/core/error.hpp"

namespace kiln::materials {
namespace {

/// By where they begin, so in the script's order.
using Edits = std::map<size_t, std::pair<Extent, std::string>>;

/// The statement that names the albedo, if it is in Daemon's own words.
const Statement* diffuse_map(const Shader& shader) {
  const Statement* outside = shader.find("diffusemap");
  const Block* stage = albedo_stage(shader);
  return outside != nullptr || stage == nullptr ? outside : stage->find("diffusemap");
}

/// The stage that `diffuseMap` makes needless, since it brings the lightmap with it.
const Block* paired_lightmap(const Shader& shader) {
  const Block* albedo = albedo_stage(shader);
  if (shader.stages.size() < 2 || albedo == nullptr || albedo->find("map") == nullptr)
    return nullptr;
  const Block& first = shader.stages[0];
  const Block& second = shader.stages[1];
  const Statement* blend = second.find("blendfunc");
  const bool multiplies = blend != nullptr && blend_of(second) == Blend::multiply &&
                          (blend->word() == "filter" || blend->word(1) == "gl_zero" ||
                           (blend->word() == "gl_zero" && blend->word(1) == "gl_src_color") ||
                           blend->word(1) == "gl_one_minus_dst_alpha");
  if (!multiplies) return nullptr;
  if (albedo == &first && is_lightmap(second)) return &second;
  const bool is_lit_first = is_lightmap(first) && blend_of(first) == Blend::opaque;
  return albedo == &second && is_lit_first ? &first : nullptr;
}

std::string statement(std::string_view keyword, const std::string& image) {
  const bool needs_quotes = image.find(' ') != std::string::npos;
  return fmt::format("{0}{1}{2}{3}{2}", keyword, keyword.empty() ? "" : " ",
                     needs_quotes ? "\"" : "", image);
}

std::string map_lines(const DaemonMaps& maps, std::string_view line_start) {
  std::string lines;
  const auto add = [&](std::string_view keyword, const std::string& image) {
    if (!image.empty()) lines.append(line_start).append(statement(keyword, image));
  };
  add("normalMap", maps.normal);
  add("specularMap", maps.specular);
  add("glowMap", maps.glow);
  return lines;
}

/// A line end and an indent like those before this place.
std::string line_start_at(std::string_view script, size_t place) {
  const size_t start = script.rfind('\n', place) + 1;
  const bool has_return = start >= 2 && script[start - 2] == '\r';
  const size_t indent = script.find_first_not_of(" \t", start) - start;
  return (has_return ? "\r\n" : "\n") + std::string(script.substr(start, indent));
}

void edit_shader(std::string_view script, const Shader& shader, const DaemonMaps& maps,
                 Edits& edits) {
  const auto replace = [&](Extent extent, std::string text) {
    edits[extent.begin] = {extent, std::move(text)};
  };
  const auto remove = [&](Extent extent) {
    // With the space before it, so that no empty line is left. A comment there must still end.
    const size_t start = script.find_last_not_of(" \t\r\n", extent.begin - 1) + 1;
    const size_t next = script.find_first_not_of(" \t", extent.end);
    const bool ends_line = script[next] == '\r' || script[next] == '\n';
    replace({ends_line ? start : extent.begin, extent.end}, "");
  };
  const Statement* albedo = diffuse_map(shader);
  if (albedo == nullptr) {
    const Block* lightmap = paired_lightmap(shader);
    if (lightmap == nullptr) {
      fail(ErrorKind::invalid,
           "'{}' cannot take maps: its first two stages are not an albedo and the lightmap",
           shader.name);
    }
    remove(lightmap->extent);
    const Block& stage = *albedo_stage(shader);
    if (&stage != shader.stages.data()) remove(stage.find("blendfunc")->extent);
    albedo = stage.find("map");
  }
  replace(albedo->extent, statement("diffuseMap", albedo->arguments.at(0)) +
                              map_lines(maps, line_start_at(script, albedo->extent.begin)));
}

}  // namespace

bool can_take_maps(const Shader& shader) {
  const Statement* diffuse = diffuse_map(shader);
  return diffuse != nullptr ? !diffuse->arguments.empty() : paired_lightmap(shader) != nullptr;
}

std::string add_maps(std::string_view script, std::span<const DaemonMaps> maps) {
  const std::vector<Shader> shaders = parse_shaders(script);
  std::map<std::string, const Shader*> by_key;
  for (const Shader& shader : shaders) by_key.try_emplace(key_of(shader.name), &shader);
  Edits edits;
  std::string added;
  for (const DaemonMaps& each : maps) {
    if (const auto shader = by_key.find(key_of(each.material)); shader != by_key.end()) {
      edit_shader(script, *shader->second, each, edits);
      continue;
    }
    added +=
        fmt::format("\n{}\n{{\n\t{{\n\t\t{}{}\n\t}}\n}}\n", statement("", each.material),
                    statement("diffuseMap", each.diffuse.empty() ? each.material : each.diffuse),
                    map_lines(each, "\n\t\t"));
  }
  std::string text;
  size_t copied = 0;
  for (const auto& [begin, edit] : edits) {
    text.append(script.substr(copied, begin - copied)).append(edit.second);
    copied = edit.first.end;
  }
  return text.append(script.substr(copied)).append(added);
}

}  // namespace kiln::materials
