#pragma once

#include "kiln/formats/models/obj/obj_file.hpp"

namespace kiln::obj {

/// Reads the file's libraries, and adds to the model the materials that its primitives use. These
/// come with indices into `ObjFile::materials` or `none`, and leave with the model's own.
void add_materials(const ObjFile& file, importing::Import& import);

}  // namespace kiln::obj
