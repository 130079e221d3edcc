#pragma once

#include <map>
#include <set>

#include "kiln/formats/bsp/read_map.hpp"

// One reader for each family of maps, and what they share.
namespace kiln::bsp {

/// Source, Strata and Counter-Strike Online 2.
LitMap read_source(const MapFile& file, const ReadOptions& options);
/// Quake, GoldSrc and Quake 2, and their forms with wide indices.
LitMap read_quake(const MapFile& file, const ReadOptions& options);
/// Quake 3, Raven's RBSP and Qfusion's FBSP.
LitMap read_quake3(const MapFile& file, const ReadOptions& options);
LitMap read_titanfall(const MapFile& file, const ReadOptions& options);

/// Which of the map's sets to read. Empty if it has none.
std::optional<lightmap::Set> choose_set(const LitMap& map, const ReadOptions& options);

/// Collects a survey's materials. Several records of a map may share a name.
class DrawnMaterials {
 public:
  /// Returns the material if its name is new, for the first record to describe it. Else null.
  /// `rendering` is empty for a face that is hidden at the start.
  DrawnMaterial* add(const std::string& name, std::optional<lightmap::Rendering> rendering);
  std::vector<DrawnMaterial> finish() &&;

 private:
  std::vector<DrawnMaterial> materials_;
  std::map<std::string, size_t> places_;
  std::set<std::pair<size_t, lightmap::Rendering>> uses_;
};

/// `known` lists the versions that are read.
[[noreturn]] void fail_version(std::string_view family, int version, std::string_view known);

/// Runs `work(i)` for each of `count` faces, and names the face in what it throws.
template <class Work>
void for_each_face(size_t count, Work&& work) {
  size_t face = 0;
  try {
    for (; face < count; ++face) work(static_cast<int>(face));
  } catch (const Error& error) {
    fail(error.kind(), "face {}: {}", face, error.what());
  }
}

/// Throws unless a face's lightmap may have this size.
void check_lightmap_size(double width, double height);

/// Throws unless a face's range lies within the lighting's bytes.
void check_inside(lightmap::ByteRange range, const lightmap::Lighting& lighting);

}  // namespace kiln::bsp
