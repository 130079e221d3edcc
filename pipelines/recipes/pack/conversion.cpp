#include "kiln/pipelines/recipes/pack/conversion.hpp"

#include <algorithm>

#include "kiln/pipelines/recipes/common/color_table.hpp"

namespace kiln::pack {
namespace {

/// Names say nothing about an image that is no albedo: only a rule for its role gives it a map.
Subject subject_of(const Asset& asset) {
  if (asset.role != Role::albedo) return {.surface = std::string(name_of(asset.role))};
  Subject subject{{asset.file->name}, asset.surface};
  for (const FoundMaterial* material : asset.materials) {
    if (std::ranges::count(subject.names, material->name) == 0) {
      subject.names.push_back(material->name);
    }
  }
  return subject;
}

}  // namespace

bool Conversion::wants(const Asset& asset) const {
  if (asset.file->is_crunched() && !settings.target->is_add_on()) return false;
  return asset.is_drawn || (!settings.used_only && !asset.file->pack->is_base);
}

std::optional<Path> Conversion::color_table_for(const File& image) const {
  if (!is_one_of(image.extension, "mip", "wal")) return std::nullopt;
  if (settings.color_table) return settings.color_table;
  const auto game =
      image.extension == "wal" ? IndexedImage::Game::quake2 : IndexedImage::Game::quake;
  const File* table = survey.lookup().find(color_table_name(game));
  return table != nullptr ? std::optional(table->path) : std::nullopt;
}

Specular Conversion::decide_specular(const Asset& asset) const {
  using Source = Specular::Source;
  if (const File* given = asset.companion(Role::specular)) {
    return {Source::artist, fmt::format("the artist gave {}", given->name)};
  }
  if (asset.has_specular_in_alpha)
    return {Source::artist, "the artist gave it in an alpha channel"};

  const bool is_albedo = asset.role == Role::albedo;
  const Subject subject = subject_of(asset);
  std::optional<Rule> rule = match_rules(settings.rules, subject);
  const bool is_users = rule.has_value();
  if (!rule && !is_albedo) return {Source::none, fmt::format("its role is {}", subject.surface)};
  if (!rule) rule = match_default_rules(subject);
  const double strength =
      settings.target->strength * settings.strength * (rule ? rule->strength : 1);
  return {strength > 0 ? Source::guess : Source::none,
          rule ? fmt::format("{} rule {}", is_users ? "your" : "the built-in", rule->text())
               : "the artist gave none, and no rule matches",
          strength};
}

void Conversion::warn_of_idle_rules() {
  const auto warn_unless_any = [&](const std::string& rule, const auto& matches) {
    if (std::ranges::any_of(survey.assets().all(), matches)) return;
    notes.warnings.push_back(rule + " matches no image");
  };
  for (const Rule& rule : settings.rules) {
    if (rule.is_from_file) continue;
    warn_unless_any("--rule " + rule.text(), [&](const Asset& asset) {
      return match_rules({&rule, 1}, subject_of(asset)).has_value();
    });
  }
  for (const RoleRule& rule : settings.role_rules) {
    warn_unless_any("--role " + rule.text(),
                    [&](const Asset& asset) { return rule.matches(*asset.file); });
  }
}

Step& Conversion::add_step(std::string_view tool, const File& image, std::string output) {
  Step& step = steps.emplace_back(Step{tool, image.path, std::move(output), settings.encoding});
  if (settings.max_size) step.options["max-size"] = *settings.max_size;
  if (survey.assets().of(image).clamps) step.options["wrap"] = "clamp";
  if (const std::optional<Path> table = color_table_for(image)) {
    step.options["color-table"] = table->string();
  }
  return step;
}

Step& Conversion::add_specular_step(const File& image, std::string output, double strength) {
  const Target& target = *settings.target;
  Step& step = add_step("specular", image, std::move(output));
  step.options["alpha"] = "none";
  if (strength != 1) step.options["strength"] = static_cast<float>(std::min(strength, 100.0));
  if (target.floor != 0) step.options["floor"] = target.floor;
  if (target.cutoff != 0) step.options["cutoff"] = target.cutoff;
  if (const auto gloss = settings.gloss ? settings.gloss : target.gloss) {
    step.options["gloss"] = *gloss;
  }
  return step;
}

Step& Conversion::add_normal_step(const File& image, std::string output) {
  Step& step = add_step("normal", image, std::move(output));
  // Games mix the two conventions, so each file is measured.
  step.options["input-green"] = "auto";
  if (survey.assets().of(image).has_directx_green) step.options["assume-green"] = "directx";
  if (settings.target->has_directx_green) step.options["green"] = "directx";
  return step;
}

}  // namespace kiln::pack
