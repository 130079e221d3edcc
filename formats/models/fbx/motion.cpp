#include "kiln/formats/models/fbx/motion.hpp"

#include "kiln/core/text.hpp"
#include "kiln/scene/quaternion.hpp"

namespace kiln::fbx {
namespace {

std::vector<Track> scale_factors(const Document& document, std::span<const Model> models,
                                 uint32_t model, const Take& take) {
  std::vector<Track> factors;
  for (; model != none; model = models[model].scale_source) {
    document.spend(32);
    factors.push_back(take.track(*models[model].object, "Lcl Scaling", 1));
  }
  return factors;
}

dvec3 product(const std::vector<Track>& factors, double time) {
  dvec3 result(1);
  for (const Track& factor : factors) result *= factor.at(time);
  return result;
}

void add_curves(const std::vector<Track>& factors, Curves& curves) {
  for (const Track& factor : factors) factor.add_curves(curves);
}

}  // namespace

Motion::Motion(const Document& document, std::span<const Model> models, uint32_t model,
               const Take& take)
    : scales_(scale_factors(document, models, model, take)), is_split_(models[model].is_split()) {
  const Object& object = *models[model].object;
  translation_ = take.track(object, "Lcl Translation");
  rotation_ = take.track(object, "Lcl Rotation");
  rotation_offset_ = take.track(object, "RotationOffset");
  rotation_pivot_ = take.track(object, "RotationPivot");
  scaling_offset_ = take.track(object, "ScalingOffset");
  scaling_pivot_ = take.track(object, "ScalingPivot");

  const Properties& properties = object.properties;
  if (properties.flag("RotationActive", true) && !properties.flag("RotationSpaceForLimitOnly")) {
    pre_rotation_ = take.track(object, "PreRotation");
    post_rotation_ = take.track(object, "PostRotation");
    order_ = EulerOrder(properties.integer("RotationOrder").value_or(0));
  }
  if (models[model].is_heir) {
    parent_scales_ = scale_factors(document, models, models[model].parent, take);
    is_heir_of_split_ = models[models[model].parent].is_split();
  }
}

bool Motion::reads(std::string_view property) {
  return is_one_of(property, "Lcl Translation", "Lcl Rotation", "Lcl Scaling", "RotationOffset",
                   "RotationPivot", "ScalingOffset", "ScalingPivot", "PreRotation", "PostRotation");
}

scene::Transform Motion::at(double time) const {
  return {translation(time), rotation(time), scale(time)};
}

glm::dquat Motion::turn(double time) const {
  const EulerOrder xyz;
  return xyz.rotation(pre_rotation_.at(time)) * order_.rotation(rotation_.at(time)) *
         conjugate(xyz.rotation(post_rotation_.at(time)));
}

scene::vec3 Motion::translation(double time) const {
  // Follows the model's origin through the stack.
  dvec3 origin = scaling_pivot_.at(time);
  if (origin != dvec3(0)) origin -= scales_.front().at(time) * origin;
  const dvec3 pivot = rotation_pivot_.at(time);
  origin += scaling_offset_.at(time) - pivot;
  if (origin != dvec3(0)) origin = turn(time) * origin;
  origin += pivot + rotation_offset_.at(time) + translation_.at(time);
  return is_heir_of_split_ ? origin * product(parent_scales_, time) : origin;
}

scene::vec4 Motion::rotation(double time) const { return scene::components(glm::quat(turn(time))); }

scene::vec3 Motion::scale(double time) const {
  const dvec3 own = is_split_ ? dvec3(1) : product(scales_, time);
  return is_heir_of_split_ ? own : own / product(parent_scales_, time);
}

scene::vec3 Motion::whole_scale(double time) const { return product(scales_, time); }

Curves Motion::translation_curves() const {
  const dvec3 zero(0);
  const bool follows_scale = !scaling_pivot_.is_always(zero);
  const bool follows_turn =
      follows_scale || !rotation_pivot_.is_always(zero) || !scaling_offset_.is_always(zero);
  Curves curves = follows_turn ? rotation_curves() : Curves();
  if (follows_scale) scales_.front().add_curves(curves);
  for (const Track* track :
       {&translation_, &rotation_offset_, &rotation_pivot_, &scaling_offset_, &scaling_pivot_}) {
    track->add_curves(curves);
  }
  if (is_heir_of_split_) add_curves(parent_scales_, curves);
  return curves;
}

Curves Motion::rotation_curves() const {
  Curves curves;
  for (const Track* track : {&rotation_, &pre_rotation_, &post_rotation_}) {
    track->add_curves(curves);
  }
  return curves;
}

Curves Motion::scale_curves() const {
  Curves curves = is_split_ ? Curves() : whole_scale_curves();
  if (!is_heir_of_split_) add_curves(parent_scales_, curves);
  return curves;
}

Curves Motion::whole_scale_curves() const {
  Curves curves;
  add_curves(scales_, curves);
  return curves;
}

}  // namespace kiln::fbx
