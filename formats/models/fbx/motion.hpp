#pragma once

#include "kiln/formats/models/fbx/hierarchy.hpp"

namespace kiln::fbx {

/// The transform of one model's node during a take. From a model's space to its parent's is
///
///     Translation RotationOffset RotationPivot PreRotation Rotation PostRotation⁻¹ RotationPivot⁻¹
///     ScalingOffset ScalingPivot Scaling ScalingPivot⁻¹
///
/// which is a scale, a rotation and a translation, exactly. hierarchy.hpp explains heirs.
class Motion {
 public:
  Motion(const Document& document, std::span<const Model> models, uint32_t model, const Take& take);

  /// Whether the transform depends on a model's property of that name.
  static bool reads(std::string_view property);

  scene::Transform at(double time) const;
  scene::vec3 translation(double time) const;
  scene::vec4 rotation(double time) const;
  scene::vec3 scale(double time) const;
  /// With what it inherits along its own axes. A split model's second node has this.
  scene::vec3 whole_scale(double time) const;

  /// The curves that each of those depends on.
  Curves translation_curves() const;
  Curves rotation_curves() const;
  Curves scale_curves() const;
  Curves whole_scale_curves() const;

 private:
  glm::dquat turn(double time) const;

  Track translation_, rotation_offset_, rotation_pivot_, scaling_offset_, scaling_pivot_;
  Track rotation_, pre_rotation_, post_rotation_;
  EulerOrder order_;
  /// The factors of the whole scale, starting with the model's own.
  std::vector<Track> scales_;
  /// The same of an heir's parent.
  std::vector<Track> parent_scales_;
  bool is_split_;
  bool is_heir_of_split_ = false;
};

}  // namespace kiln::fbx
