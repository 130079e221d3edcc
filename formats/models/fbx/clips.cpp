#include "kiln/formats/models/fbx/clips.hpp"

#include <set>

#include "kiln/formats/models/fbx/motion.hpp"
#include "kiln/formats/models/fbx/sampling.hpp"

namespace kiln::fbx {
namespace {

using scene::Channel;
using scene::Property;

template <class Vector>
std::vector<float> floats_of(const Vector& vector) {
  return {&vector[0], &vector[0] + Vector::length()};
}

/// A channel holds still after its last key, so it needs no key to say so. One channel keeps that
/// key, which marks the clip's end.
void drop_closing_holds(scene::Clip& clip) {
  const auto end_of = [](const Channel& channel) { return channel.times.back(); };
  const Channel* longest = &*std::ranges::max_element(clip.channels, {}, end_of);
  for (Channel& channel : clip.channels) {
    const size_t count = channel.times.size();
    if (&channel == longest || count < 2) continue;
    if (!std::ranges::equal(channel.value(count - 2), channel.value(count - 1))) continue;
    channel.values.resize(channel.values.size() - channel.width());
    channel.times.pop_back();
  }
}

/// Turns one take into a clip.
class ClipMaker {
 public:
  ClipMaker(const Document& document, const Take& take, Import& import)
      : document_(document), take_(take), import_(import) {}

  void add_model(std::span<const Model> models, uint32_t index, const scene::Scene& scene) {
    const Model& model = models[index];
    const Motion motion(document_, models, index, take_);
    const auto add_part = [&](uint32_t node, Property property, auto part, Curves curves,
                              auto rest) {
      const auto at = [&](double time) { return floats_of((motion.*part)(time)); };
      add({node, property, at, std::move(curves)}, floats_of(rest));
    };
    const scene::Transform& rest = scene.nodes[model.node].transform;
    add_part(model.node, Property::translation, &Motion::translation, motion.translation_curves(),
             rest.translation);
    add_part(model.node, Property::rotation, &Motion::rotation, motion.rotation_curves(),
             rest.rotation);
    add_part(model.node, Property::scale, &Motion::scale, motion.scale_curves(), rest.scale);
    if (!model.is_split()) return;
    add_part(model.scaled_node, Property::scale, &Motion::whole_scale, motion.whole_scale_curves(),
             scene.nodes[model.scaled_node].transform.scale);
  }

  void add_morphed(const Morphed& part) {
    std::vector<Track> percents;
    document_.spend(16 * part.channels.size());
    percents.reserve(part.channels.size());
    Curves curves;
    for (const BlendChannel& channel : part.channels) {
      const auto [object, property] = channel.slider;
      percents.emplace_back(take_.track(*object, property, channel.rest_percent))
          .add_curves(curves);
    }
    const auto at = [&](double time) {
      std::vector<float> weights;
      for (size_t i = 0; i < percents.size(); ++i) {
        part.channels[i].append_weights(percents[i].at(time).x, weights);
      }
      return weights;
    };
    add({part.node, Property::weights, at, curves}, rest_weights(part.channels));
  }

  /// Empty if no key moves anything that the scene has.
  std::optional<scene::Clip> finish() && {
    if (!has_keys_) return std::nullopt;
    clip_.name = take_.name();
    drop_closing_holds(clip_);
    return std::move(clip_);
  }

 private:
  /// A keyed channel stays even if it only repeats the rest pose, for the clip may be given to a
  /// skeleton that rests otherwise.
  void add(const Signal& signal, const std::vector<float>& rest) {
    if (signal.curves.empty() && signal.at(take_.interval().start) == rest) return;
    has_keys_ = has_keys_ || !signal.curves.empty();
    clip_.channels.push_back(sample(document_, signal, take_.interval(), import_));
  }

  const Document& document_;
  const Take& take_;
  Import& import_;
  scene::Clip clip_;
  bool has_keys_ = false;
};

bool changes(const Document& document, const Take& take, Take::Subject subject) {
  const Track track = take.track(*subject.first, subject.second);
  Curves curves;
  track.add_curves(curves);
  const dvec3 first = track.at(take.interval().start);
  return std::ranges::any_of(joints_of(document, curves, take.interval()), [&](double time) {
    document.spend(curves.size());
    return track.at(time) != first;
  });
}

/// For each slider, the parts that it morphs.
using MorphedBy = std::map<Take::Subject, std::vector<const Morphed*>>;

/// What a take may move.
struct Cast {
  std::set<uint32_t> models;
  std::set<const Morphed*> parts;
};

Cast cast_of(const Document& document, const Take& take, const Hierarchy& hierarchy,
             const MorphedBy& morphed_by, Import& import) {
  Cast cast;
  for (const auto& [object, property] : take.subjects()) {
    if (object->type == "Model" && Motion::reads(property)) {
      cast.models.insert(hierarchy.places.at(object));
    } else if (const auto parts = morphed_by.find({object, property}); parts != morphed_by.end()) {
      document.spend(parts->second.size());
      cast.parts.insert(parts->second.begin(), parts->second.end());
    } else if (object->type != "AnimationLayer" && property != "DeformPercent" &&
               changes(document, take, {object, property})) {
      import.warn(property == "Visibility"
                      ? "its keys that show and hide nodes are left out"
                      : "its keys for other things than transforms and blend shapes are left out");
    }
  }
  cast.models.erase(0);
  // Heirs come after their parents, so this meets the heirs of heirs too.
  for (auto model = cast.models.begin(); model != cast.models.end(); ++model) {
    const std::vector<uint32_t>& heirs = hierarchy.models[*model].heirs;
    cast.models.insert(heirs.begin(), heirs.end());
  }
  return cast;
}

}  // namespace

void add_clips(const Document& document, std::span<const Take> takes, const Hierarchy& hierarchy,
               std::span<const Morphed> morphed, Import& import) {
  MorphedBy morphed_by;
  for (const Morphed& part : morphed) {
    for (const BlendChannel& channel : part.channels) morphed_by[channel.slider].push_back(&part);
  }
  for (const Take& take : takes) {
    concerning(fmt::format("take '{}'", take.name()), [&] {
      const Cast cast = cast_of(document, take, hierarchy, morphed_by, import);
      ClipMaker maker(document, take, import);
      for (const uint32_t model : cast.models)
        maker.add_model(hierarchy.models, model, import.model);
      for (const Morphed* part : cast.parts) maker.add_morphed(*part);
      if (auto clip = std::move(maker).finish()) import.model.clips.push_back(std::move(*clip));
    });
  }
}

}  // namespace kiln::fbx
