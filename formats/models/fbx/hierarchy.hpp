#pragma once

#include "kiln/formats/models/fbx/take.hpp"
#include "kiln/formats/models/import.hpp"

// In glTF a child lives in its parent's scaled space. In FBX it may instead turn first and take its
// parent's scale along its own axes (InheritType RrSs), or not take it at all (Rrs, which is Maya's
// segment scale compensation). Such a child is called an heir here.
//
// An heir divides an even scale out of its own. No scale of its own can undo an uneven one, so such
// a parent is split in two: a node that moves and turns, and below it one that only scales. Heirs
// hang from the first, and all else from the second.
namespace kiln::fbx {

using importing::Import;
using scene::none;

struct Model {
  const Object* object = nullptr;
  uint32_t parent = none;
  bool is_heir = false;
  /// The ancestor whose whole scale multiplies this one's own.
  uint32_t scale_source = none;
  std::vector<uint32_t> heirs;

  uint32_t node = 0;
  /// The node whose space is the model's. It is `node`, unless the model is split.
  uint32_t scaled_node = 0;

  bool is_split() const { return scaled_node != node; }
};

/// A file's models. The first is the root, and parents come before their children.
struct Hierarchy {
  std::vector<Model> models;
  std::map<const Object*, uint32_t> places;
};

/// Also makes the scene's nodes. The root's turns the file's axes into glTF's.
Hierarchy read_hierarchy(const Document& document, std::span<const Take> takes, Import& import);

}  // namespace kiln::fbx
