#include "kiln/formats/materials/daemon_script.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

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

/// Whether the stage adds nothing to the light that `diffuseMap` brings: no flicker, tint or
/// motion.
bool is_plain_lightmap(const Block& stage) {
  return is_lightmap(stage) && std::ranges::all_of(stage.statements, [](const Statement& each) {
           if (is_one_of(each.keyword, "rgbgen", "alphagen"))
             return each.word().starts_with("identity");
           if (is_one_of(each.keyword, "tcgen", "texgen")) return each.word() == "lightmap";
           return is_one_of(each.keyword, "map", "blendfunc", "depthfunc", "depthwrite");
         });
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
  if (albedo == &first && is_plain_lightmap(second)) return &second;
  const bool is_lit_first = is_plain_lightmap(first) && blend_of(first) == Blend::opaque;
  // With no stage under it, these would cut holes into the wall.
  const bool needs_first =
      second.find("alphafunc") != nullptr || second.find("depthfunc") != nullptr;
  return albedo == &second && is_lit_first && !needs_first ? &first : nullptr;
}

std::string quoted_if_needed(const std::string& name) {
  return is_daemon_word(name) ? name : '"' + name + '"';
}

std::string statement(std::string_view keyword, const std::string& image) {
  return fmt::format("{} {}", keyword, quoted_if_needed(image));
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

/// A stage of its own lines, with `more` after the maps.
std::string new_stage(const std::string& albedo, const DaemonMaps& maps,
                      const std::string& line_start, std::span<const std::string> more = {}) {
  const std::string inner = line_start + '\t';
  std::string text = '{' + inner + statement("diffuseMap", albedo) + map_lines(maps, inner);
  for (const std::string& line : more) text += inner + line;
  return text + line_start + '}';
}

/// What takes the place of an `implicitMap` or its kin, which can name no further maps.
std::string spelt_out(const Shader& shader, const DaemonMaps& maps, const std::string& line_start) {
  const Block& stage = shader.stages.front();
  std::vector<std::string> more;
  if (stage.find("alphafunc") != nullptr) more = {"alphaFunc GE128"};
  if (stage.find("blendfunc") != nullptr) more = {"blendFunc blend", "depthWrite"};
  const Statement* cull = shader.find("cull");
  const bool implies_cull = cull != nullptr && cull->extent.end == 0;
  return (implies_cull ? "cull none" + line_start : "") +
         new_stage(stage.statements.front().arguments[0], maps, line_start, more);
}

/// Daemon takes all the rest of a line for an image's name.
std::string diffuse_lines(std::string_view script, const Statement& albedo,
                          const DaemonMaps& maps) {
  const std::string line_start = line_start_at(script, albedo.extent.begin);
  const std::string name = fmt::format("{}", fmt::join(albedo.arguments, " "));
  const bool was_quoted = script[albedo.extent.end - 1] == '"';
  const std::string_view rest = script.substr(script.find_first_not_of(" \t", albedo.extent.end));
  const bool ends_line = rest.starts_with('\r') || rest.starts_with('\n') || rest.starts_with("//");
  return "diffuseMap " + (was_quoted ? '"' + name + '"' : quoted_if_needed(name)) +
         map_lines(maps, line_start) + (ends_line ? "" : line_start);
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
  if (!can_take_maps(shader)) {
    fail(ErrorKind::invalid,
         "'{}' cannot take maps: its first two stages are not an albedo and a plain lightmap",
         shader.name);
  }
  if (const std::optional<Statement>& implicit = shader.implicit) {
    return replace(implicit->extent,
                   spelt_out(shader, maps, line_start_at(script, implicit->extent.begin)));
  }
  const Statement* albedo = diffuse_map(shader);
  if (albedo == nullptr) {
    const Block* lightmap = paired_lightmap(shader);
    remove(lightmap->extent);
    const Block& stage = *albedo_stage(shader);
    if (&stage != shader.stages.data()) remove(stage.find("blendfunc")->extent);
    albedo = stage.find("map");
  }
  replace(albedo->extent, diffuse_lines(script, *albedo, maps));
}

}  // namespace

bool is_daemon_path(std::string_view path) {
  const auto divides = [](char letter) { return letter == '/' || letter == '.'; };
  char before = '/';
  for (const char letter : path) {
    const bool is_allowed = std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
                            std::string_view("-_+~").find(letter) != std::string_view::npos;
    if (divides(letter) ? divides(before) : !is_allowed) return false;
    before = letter;
  }
  return !divides(before);
}

bool can_take_maps(const Shader& shader) {
  if (shader.implicit) {
    // Another such line, or a stage, would count in its place once it is gone.
    const auto is_implicit = [](const Statement& each) {
      return each.keyword.starts_with("implicitm") || each.keyword == "implicitblend";
    };
    return !shader.has_written_stages && std::ranges::count_if(shader.statements, is_implicit) == 1;
  }
  const Statement* diffuse = diffuse_map(shader);
  return diffuse != nullptr ? !diffuse->arguments.empty() : paired_lightmap(shader) != nullptr;
}

std::string add_maps(std::string_view script, std::span<const DaemonMaps> maps) {
  const std::vector<Shader> shaders =
      concerning("Daemon would ignore it", [&] { return parse_shaders(script, Dialect::daemon); });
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
        fmt::format("\n{}\n{{\n\t{}\n}}\n", quoted_if_needed(each.material),
                    new_stage(each.diffuse.empty() ? each.material : each.diffuse, each, "\n\t"));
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
