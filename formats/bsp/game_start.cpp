#include "kiln/formats/bsp/game_start.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "kiln/core/text.hpp"

namespace kiln::bsp {
namespace {

using enum Game;

template <size_t Count>
bool starts_with_any(std::string_view name, const std::array<std::string_view, Count>& starts) {
  return std::ranges::any_of(starts, [&](std::string_view each) { return name.starts_with(each); });
}

bool is_valves(Game game) { return game == goldsrc || game == source; }

/// How the names of brush entities start that only mark a volume, whatever their texture.
constexpr auto volume_classes = std::to_array<std::string_view>({
    "trigger_",
    "color_correction_volume",
    "env_bubbles",
    "env_embers",
    "fog_volume",
    "game_zone_player",
    "func_areaportal",
    "func_bomb_target",
    "func_buyzone",
    "func_capturezone",
    "func_clip_vphysics",
    "func_dust",
    "func_escapezone",
    "func_friction",
    "func_grenadecatch",
    "func_hostage_rescue",
    "func_killbox",
    "func_ladder",
    "func_monsterclip",
    "func_mortar_field",
    "func_nav_",
    "func_nobuild",
    "func_occluder",
    "func_pointparticles",
    "func_precipitation",
    "func_rain",
    "func_regenerate",
    "func_smokevolume",
    "func_snow",
    "func_tankcontrols",
    "func_traincontrols",
    "func_vehicleclip",
    "func_vehiclecontrols",
    "func_vip_safetyzone",
    "func_viscluster",
    "func_weaponcheck",
});

/// The game is one for a single player at normal skill, or in Quake 3 a free-for-all.
bool is_for_another_mode(Game game, const Entity& entity) {
  if (game == quake || game == quake2) return entity.has_flag(512);
  if (game != quake3) return false;
  const std::string_view modes = entity.value("gametype");
  const std::string_view filter = entity.value("gametypefilter");  // Nexuiz: "+race,cts", "-dm".
  const bool has_sign = filter.starts_with('+') || filter.starts_with('-');
  const bool is_listed = std::ranges::count(split(filter.substr(has_sign ? 1 : 0), ','), "dm") > 0;
  return entity.number("notfree") != 0 ||
         (!modes.empty() && modes.find("ffa") == std::string_view::npos) ||
         (!filter.empty() && is_listed == filter.starts_with('-'));
}

bool is_volume(std::string_view name) {
  // Not a prefix: func_respawnroomvisualizer is drawn.
  return starts_with_any(name, volume_classes) || name == "func_respawnroom";
}

bool is_hidden_brush(Game game, const Entity& entity, std::string_view name) {
  if (is_for_another_mode(game, entity)) return true;
  if (game == quake) return name == "func_episodegate";  // It waits for a rune.
  if (game == quake2 && name == "func_wall") return entity.has_flag(1 | 2) && !entity.has_flag(4);
  if (game == quake2) return is_one_of(name, "func_object", "func_explosive") && entity.has_flag(1);
  return name == "func_wall_toggle" && entity.has_flag(1);
}

lightmap::Rendering rendering_of(Game game, const Entity& entity) {
  if (game == quake) {  // Later engines' key, in which 0 is the default.
    const float alpha = entity.number("alpha");
    return {.opacity = alpha > 0 ? std::min(alpha, 1.0F) : 1};
  }
  const float mode = entity.number("rendermode");
  if (!is_valves(game) || mode == 0) return {};
  const float amount = entity.number("renderamt", game == source ? 255 : 0);
  const float opacity = std::clamp(amount / 255, 0.0F, 1.0F);
  if (mode == 10 || (game == source && mode == 6) || opacity == 0) return {.opacity = 0};
  if (game == goldsrc && mode == 4) return {.tests_alpha = true};
  // GoldSrc leaves the lightmap off whatever it blends.
  return {.opacity = opacity, .adds = mode == 5, .is_unlit = game == goldsrc};
}

std::optional<float> eye_height_of(Game game, std::string_view name) {
  if (name == "info_player_intermission") return 0.0F;
  const bool is_of_a_team =
      name.starts_with("team_ctf_") && (name.ends_with("player") || name.ends_with("spawn"));
  if (!name.starts_with("info_player_") && !is_of_a_team) return std::nullopt;
  return std::array{22.0F, 28.0F, 22.0F, 26.0F, 64.0F}.at(static_cast<size_t>(game));
}

/// `angle` is a yaw, but for -1, which is up, and -2, which is down.
glm::vec3 angles_of(const Entity& entity) {
  const glm::vec3 angles = entity.vector("angles");
  const glm::vec3 given = angles != glm::vec3(0) ? angles : glm::vec3(0, entity.number("angle"), 0);
  if (given == glm::vec3(0, -1, 0)) return {-90, 0, 0};
  return given == glm::vec3(0, -2, 0) ? glm::vec3(90, 0, 0) : given;
}

glm::vec3 angles_towards(glm::vec3 way) {
  return degrees(
      glm::vec3(std::atan2(-way.z, std::hypot(way.x, way.y)), std::atan2(way.y, way.x), 0));
}

/// Other brush entities clear their angles, most after taking them for their way of travel.
bool is_turned_by_angles(Game game, std::string_view name) {
  if (game == quake) return name == "func_train" || name.find("rotat") != std::string_view::npos;
  if (game == quake3) return name == "func_pendulum";
  if (game == quake2) {
    return !name.starts_with("func_door") &&
           !is_one_of(name, "func_button", "func_plat", "func_train", "func_water");
  }
  if (is_one_of(name, "func_wall", "func_wall_toggle", "func_illusionary", "func_plat",
                "func_platrot")) {
    return false;
  }
  return game == source || !is_one_of(name, "func_door", "func_water", "func_button",
                                      "momentary_door", "func_conveyor", "func_breakable");
}

/// A brush entity, with the bounds of its model as stored. Engines grow those by 1 on each side.
struct Brush {
  Game game;
  const Entity& entity;
  glm::vec3 low;
  glm::vec3 high;

  /// A key for which 0 stands for the default too, except in Quake 3.
  float setting(std::string_view key, float fallback) const {
    const float value = entity.number(key, fallback);
    return value == 0 && game != quake3 ? fallback : value;
  }

  bool starts_open() const {
    return entity.has_flag(1) || (game == source && entity.number("spawnpos") == 1);
  }

  glm::vec3 door_travel(bool is_water) const {
    const glm::vec3 way =
        rotation_of(game == source ? entity.vector("movedir") : angles_of(entity))[0];
    const glm::vec3 size = high - low + (is_valves(game) ? 0.0F : 2.0F);
    const float extent = game == quake ? std::abs(dot(way, size)) : dot(abs(way), size);
    return way * (extent - setting("lip", is_valves(game) || is_water ? 0 : 8));
  }

  glm::vec3 door_swing() const {
    glm::vec3 axis(0, 1, 0);
    if (entity.has_flag(128)) axis = {1, 0, 0};
    if (entity.has_flag(64)) axis = {0, 0, 1};
    const float distance = setting("distance", is_valves(game) ? 0 : 90);
    return axis * (entity.has_flag(2) ? -distance : distance);
  }

  /// One that waits for a trigger stays up, except in Quake 3.
  float plat_drop() const {
    if (game != quake3 && !entity.value("targetname").empty()) return 0;
    const float lip = game == quake2 || game == quake3 ? setting("lip", 8) : 8;
    return setting("height", high.z - low.z + 2 - lip);
  }

  /// The point of a train that stands on the corners of its path.
  glm::vec3 train_anchor() const {
    if (game == quake3) return {};
    return is_valves(game) ? (low + high) / 2.0F : low - 1.0F;
  }
};

struct Pose {
  glm::vec3 origin{};
  glm::vec3 angles{};
};

/// `corner` is where the entity's target stands, and `next` where that one's does.
Pose pose_of(const Brush& brush, std::string_view name, std::optional<glm::vec3> corner,
             std::optional<glm::vec3> next) {
  const Game game = brush.game;
  const Entity& entity = brush.entity;
  Pose pose{entity.vector("origin"),
            is_turned_by_angles(game, name) ? angles_of(entity) : glm::vec3(0)};
  if (is_one_of(name, "func_door", "func_water") && brush.starts_open()) {
    pose.origin += brush.door_travel(name == "func_water");
  } else if (name == "func_door_rotating" && brush.starts_open()) {
    pose.angles += brush.door_swing();
  } else if (is_one_of(name, "func_plat", "func_platrot")) {
    pose.origin.z -= brush.plat_drop();
  } else if (name == "func_train" && corner) {
    pose.origin = *corner - brush.train_anchor();
  } else if (is_one_of(name, "func_tracktrain", "func_tanktrain", "func_vehicle") && corner) {
    pose.origin = *corner + glm::vec3(0, 0, entity.number("height"));
    const bool keeps_angles = game == source && entity.has_flag(16);
    if (!next || keeps_angles) return pose;
    // GoldSrc's trains are built facing -X.
    pose.angles = angles_towards(game == goldsrc ? *corner - *next : *next - *corner);
    if (entity.has_flag(1)) pose.angles.x = 0;
  }
  return pose;
}

}  // namespace

void start_game(Game game, const Table& models, std::span<Entity> entities) {
  const std::vector<const Entity*> targets = find_targets(entities);
  const auto index_of = [&](const Entity* entity) { return entity - entities.data(); };
  std::vector<glm::vec3> origins;
  origins.reserve(entities.size());
  for (const Entity& entity : entities) origins.push_back(entity.vector("origin"));
  const auto origin_of = [&](const Entity* entity) {
    return entity != nullptr ? std::optional(origins[index_of(entity)]) : std::nullopt;
  };

  for (size_t index = 1; index < entities.size(); ++index) {
    Entity& entity = entities[index];
    const Entity* target = targets[index];
    const std::string name = entity.classname();
    Pose pose{origins[index], angles_of(entity)};
    if (const size_t model = entity.brush_model(); model != 0 && model < models.size()) {
      const ByteReader bounds = models[static_cast<int64_t>(model)];
      pose =
          pose_of({game, entity, vec3_at(bounds, 0), vec3_at(bounds, 12)}, name, origin_of(target),
                  origin_of(target != nullptr ? targets[index_of(target)] : nullptr));
      entity.is_volume = is_volume(name);
      entity.is_hidden |= entity.is_volume || is_hidden_brush(game, entity, name);
    } else if (name == "info_player_intermission" && target != nullptr) {
      pose.angles = angles_towards(origins[index_of(target)] - pose.origin);
    }
    // Its target is a pane that only covers the opening from afar.
    if (name == "func_areaportalwindow" && target != nullptr && index_of(target) != 0) {
      entities[index_of(target)].is_hidden = true;
    }
    const bool is_finite = std::isfinite(dot(pose.origin + pose.angles, glm::vec3(1)));
    entity.origin = is_finite ? pose.origin : origins[index];
    if (is_finite) entity.rotation = rotation_of(pose.angles);
    entity.eye_height = eye_height_of(game, name);
    entity.rendering = rendering_of(game, entity);
    entity.is_hidden |=
        entity.rendering.opacity == 0 || (game == source && entity.number("StartDisabled") != 0);
  }
}

std::set<int> styles_off_at_start(std::span<const Entity> entities) {
  constexpr float first_switched = 32;
  std::set<int> off;
  for (const Entity& entity : entities) {
    const float style = entity.number("style");
    if (style < first_switched || style > UINT16_MAX) continue;
    if (!entity.classname().starts_with("light")) continue;
    // Lights of one name share a style, and the last to spawn sets it.
    off.erase(static_cast<int>(style));
    if (entity.has_flag(1)) off.insert(static_cast<int>(style));
  }
  return off;
}

// Each game takes some of the other's items, so the majority decides.
bool is_for_nexuiz(std::span<const Entity> entities) {
  constexpr auto nexuiz = std::to_array<std::string_view>(
      {"weapon_crylink",      "weapon_electro", "weapon_hagar",       "weapon_nex",
       "weapon_uzi",          "weapon_vortex",  "item_armor_small",   "item_bullets",
       "item_cells",          "item_flag_team", "item_health_medium", "item_rockets",
       "item_shells",         "item_strength",  "info_player_race",   "trigger_race_",
       "func_pointparticles", "misc_gamemodel", "onslaught_",         "turret_"});
  constexpr auto arena = std::to_array<std::string_view>(
      {"weapon_bfg", "weapon_lightning", "weapon_plasmagun", "item_armor_body", "item_armor_combat",
       "item_armor_shard", "item_quad", "team_ctf_"});
  int lead = 0;
  for (const Entity& entity : entities) {
    const std::string name = entity.classname();
    if (starts_with_any(name, nexuiz)) ++lead;
    if (starts_with_any(name, arena)) --lead;
  }
  return lead > 0;
}

}  // namespace kiln::bsp
