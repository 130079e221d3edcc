#pragma once

#include <map>

#include "kiln/pipelines/recipes/pack/scenes/looks.hpp"

namespace kiln::pack {

/// Reads the images of one look.
class StageImages {
 public:
  StageImages(Bake& bake, const LookOrder& order) : bake_(bake), order_(order) {}

  /// In `multipass::stage_layout`. Empty if it is missing or broken.
  Image read(const ImageSource& source);

  /// The file as it is stored.
  const Bytes& bytes_of(int file);

  std::vector<BrokenFile> take_broken() { return std::move(broken_); }

 private:
  Image decode(const ImageSource& source);

  Bake& bake_;
  const LookOrder& order_;
  std::map<int, Bytes> files_;
  std::vector<BrokenFile> broken_;
};

}  // namespace kiln::pack
