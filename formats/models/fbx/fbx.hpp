#pragma once

#include "kiln/formats/models/import.hpp"

// FBX 7, binary and text. docs/fbx.md says what is kept. From the bytes upwards:
//
//   record, binary, text     the tree of records
//   document                 objects, their properties and their connections
//   curve, keys, take        a property as a function of time
//   hierarchy, motion        nodes and their transforms
//   parts                    meshes, from surface, layer, shapes, skin, materials and textures
//   clips, sampling          takes as glTF's keys
namespace kiln::importing {

/// Whether the bytes start as an FBX file of any version does.
bool is_fbx(ByteView bytes);

void import_fbx(ByteView bytes, Import& import);

}  // namespace kiln::importing
