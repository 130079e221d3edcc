#pragma once

#include <set>
#include <span>

#include "kiln/formats/bsp/entities.hpp"
#include "kiln/formats/bsp/lumps.hpp"

// What each family's game code does to the entities before the first frame.
namespace kiln::bsp {

enum class Game { quake, goldsrc, quake2, quake3, source };

/// Fills in all of each entity but its keys. Each record of `models` starts with its bounds.
void start_game(Game game, const Table& models, std::span<Entity> entities);

/// The styles of the switched lights that start off.
std::set<int> styles_off_at_start(std::span<const Entity> entities);

/// Whether a Quake 3 map was made for Nexuiz or Xonotic, going by the classes of its entities.
bool is_for_nexuiz(std::span<const Entity> entities);

}  // namespace kiln::bsp
