#include "kiln/formats/models/fbx/fbx.hpp"

#include <cmath>

#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/models/fbx/clips.hpp"
#include "kiln/formats/models/fbx/losses.hpp"
#include "kiln/formats/text/text_file.hpp"

namespace kiln::importing {
namespace {

double metres_per_unit(const fbx::Document& document) {
  const double centimetres = document.settings().number("UnitScaleFactor").value_or(1);
  if (!std::isfinite(centimetres) || centimetres <= 0) {
    fail(ErrorKind::invalid, "its unit of length is {} cm", centimetres);
  }
  return centimetres / 100;
}

void import_document(const fbx::Document& document, Import& import) {
  import.metres_per_unit = metres_per_unit(document);
  warn_of_losses(document, import);
  std::vector<fbx::Take> takes;
  for (const fbx::Object& object : document.objects()) {
    if (object.type == "AnimationStack") takes.emplace_back(document, object);
  }
  const fbx::Hierarchy hierarchy = read_hierarchy(document, takes, import);
  const std::vector<fbx::Morphed> morphed = add_parts(document, hierarchy, import);
  add_clips(document, takes, hierarchy, morphed, import);
}

}  // namespace

bool is_fbx(ByteView bytes) { return fbx::is_binary(bytes) || fbx::is_text(text_of(bytes)); }

void import_fbx(ByteView bytes, Import& import) {
  // No exporter writes a byte order mark, but a text editor may.
  if (has_magic(bytes, "\xFF\xFE") || has_magic(bytes, "\xFE\xFF")) {
    const std::string text = decode_text(bytes);
    return import_document(fbx::Document(bytes_of(text)), import);
  }
  import_document(fbx::Document(bytes.subspan(has_magic(bytes, "\xEF\xBB\xBF") ? 3 : 0)), import);
}

}  // namespace kiln::importing
