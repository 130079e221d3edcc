#pragma once

#include "kiln/formats/archives/archive_paths.hpp"
#include "kiln/pipelines/recipe/recipe.hpp"

// Each inspector puts what it finds in the job's stats, starting with "kind", and draws the preview
// if one is wanted.
namespace kiln {

void inspect_archive(Bake& bake, const ArchiveListing& listing);
void inspect_image(Bake& bake, ByteView bytes);
void inspect_map(Bake& bake, ByteView bytes);
void inspect_palette(Bake& bake, ByteView bytes);

/// False unless it is one of the other JSON files that Kiln reads or writes.
bool inspect_document(Bake& bake, ByteView bytes);

bool is_model(const Path& path, ByteView bytes);
void inspect_model(Bake& bake, ByteView bytes);

}  // namespace kiln
