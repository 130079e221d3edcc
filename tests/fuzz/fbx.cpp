#include "kiln/formats/models/fbx/fbx.hpp"

#include "kiln/formats/models/tidy.hpp"
#include "kiln/tests/fuzz/targets.hpp"
#include "kiln/tests/samples/fbx.hpp"

namespace kiln::fuzz {
namespace {

using samples::Fbx;

void parse_fbx(ByteView input) {
  const FilePair pair(input);
  const PairSource source(pair, "a.fbx");
  FileReader files(source);
  importing::Import import;
  import.path = "a.fbx";
  import.files = &files;
  import_fbx(pair.first, import);
  tidy(import);
}

/// Pictures have targets of their own, and this much passes for one.
Bytes arm(Fbx::Form form) { return samples::fbx_arm(copy_of("\x89PNG")).bytes(form); }

Seeds binary_files() {
  return {arm({7400}), arm({7700, false, true}), arm({7500, false, false, true})};
}

Seeds text_files() { return {arm({7100, true}), arm({7700, true})}; }

}  // namespace

Targets fbx_targets() {
  return {{"fbx", parse_fbx, binary_files}, {"fbx-text", parse_fbx, text_files, true}};
}

}  // namespace kiln::fuzz
