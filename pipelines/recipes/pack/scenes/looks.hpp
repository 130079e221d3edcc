#pragma once

#include "kiln/formats/materials/drawing.hpp"
#include "kiln/formats/models/pictures/treatment.hpp"
#include "kiln/pipelines/recipe/recipe.hpp"

// A look is a material's stages as pictures that a GLB can hold. Each is the job of a helper, which
// all maps that draw it share.
namespace kiln::pack {

/// An index into the job's inputs. Stands for a file that is not there.
inline constexpr int no_file = -1;

struct ImageSource {
  int file = no_file;
  materials::ImagePart part = materials::ImagePart::whole;
  std::string name;  ///< For messages.

  static auto fields(auto& self) { return std::tie(self.file, self.part, self.name); }
};

struct BrokenFile {
  std::string name;
  std::string cause;

  static auto fields(auto& self) { return std::tie(self.name, self.cause); }
};

struct LookOrder {
  std::vector<ImageSource> images;
  int color_table = no_file;
  pictures::Settings settings;

  multipass::Stages stages;
  float vertex_alpha = 1;
  /// Whether its material is to be lit by the renderer. Otherwise it is unlit, and glows by a
  /// layer.
  bool is_for_engines = false;
  float most_gain = 1;  ///< The most by which baked light brightens it, in display values.
  ImageSource normal, specular;
  bool has_directx_green = false;  ///< Unless the normal map measures otherwise.
  float guess_strength = 0;

  multipass::Sky sky;  ///< In place of the stages, for the job of a sky.

  static auto fields(auto& self) {
    return std::tie(self.images, self.color_table, self.settings, self.stages, self.vertex_alpha,
                    self.is_for_engines, self.most_gain, self.normal, self.specular,
                    self.has_directx_green, self.guess_strength, self.sky);
  }
};

/// The pictures are image files, and empty where there is none.
struct Look {
  Bytes color, glow, normal, specular;
  std::vector<Bytes> sky_faces;

  bool is_empty = false;  ///< All its stages lack their images, and none is a wall.
  bool is_lit = true;
  scene::AlphaMode alpha_mode = scene::AlphaMode::opaque;
  float alpha_cutoff = 0.5F;
  multipass::UvMap uvs = multipass::same_uvs;
  bool clamps = false;
  float headroom = 1;                           ///< By which `color` has been brightened.
  std::array<float, 3> mean{0.5F, 0.5F, 0.5F};  ///< Of `color` before that, in display values.
  std::array<int, 2> size{};                    ///< Of its first image, if that was read.
  std::vector<BrokenFile> broken;

  static auto fields(auto& self) {
    return std::tie(self.color, self.glow, self.normal, self.specular, self.sky_faces,
                    self.is_empty, self.is_lit, self.alpha_mode, self.alpha_cutoff, self.uvs,
                    self.clamps, self.headroom, self.mean, self.size, self.broken);
  }
};

/// A job that writes a `Look` to `output`. With `cube`, the order's sky goes there too, as light.
Job look_job(const LookOrder& order, std::vector<Path> inputs, const Path& output,
             const std::optional<Path>& cube = {});

Recipe look_recipe();

}  // namespace kiln::pack
