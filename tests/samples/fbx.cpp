#include "kiln/tests/samples/fbx.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::samples {
namespace {

constexpr Fbx::Id first_id = 1'000'000'000'000;

Fbx::Record property_list(const Fbx::Properties& properties) {
  Fbx::Record list{"Properties70"};
  for (const auto& [name, values, flags] : properties) {
    Fbx::Record& record = list.children.emplace_back(Fbx::Record{"P", {name, "", "", flags}});
    record.values.insert(record.values.end(), values.begin(), values.end());
  }
  return list;
}

}  // namespace

Fbx::Id Fbx::add(const std::string& type, const std::string& name, const std::string& subtype,
                 std::optional<Id> parent, const Properties& properties, Records records,
                 const std::string& parent_property) {
  const Id id = first_id + std::ssize(objects_);
  if (!properties.empty()) records.push_back(property_list(properties));
  objects_.push_back({type, {id, name, subtype}, std::move(records)});
  if (parent) connect(id, *parent, parent_property);
  return id;
}

void Fbx::connect(Id source, Id destination, const std::string& property) {
  connections_.push_back({"C", {property.empty() ? "OO" : "OP", source, destination}});
  if (!property.empty()) connections_.back().values.emplace_back(property);
}

Fbx::Record& Fbx::record(Id object, const std::string& name) {
  Records& records = objects_.at(object - first_id).children;
  const auto found = std::ranges::find(records, name, &Record::name);
  return found != records.end() ? *found : records.emplace_back(Record{name});
}

Fbx::Id Fbx::model(const std::string& name, Id parent, const Properties& properties) {
  return add("Model", name, "Mesh", parent, properties);
}

Fbx::Id Fbx::mesh(Id model, Doubles vertices, const std::vector<Ints>& polygons, Records layers) {
  Ints indices;
  for (const Ints& polygon : polygons) {
    indices.insert(indices.end(), polygon.begin(), polygon.end());
    indices.back() = ~indices.back();
  }
  layers.insert(layers.begin(), {{"Vertices", {std::move(vertices)}},
                                 {"PolygonVertexIndex", {std::move(indices)}}});
  return add("Geometry", "", "Mesh", model, {}, std::move(layers));
}

Fbx::Id Fbx::triangle(Id model, Records layers) {
  return mesh(model, {1, 0, 0, 0, 1, 0, 0, 0, 1}, {{0, 1, 2}}, std::move(layers));
}

Fbx::Record Fbx::layer(const std::string& element, const std::string& mapping, Records records,
                       int64_t number) {
  const bool is_indexed =
      std::ranges::any_of(records, [](const Record& each) { return each.name.ends_with("Index"); });
  records.push_back({"MappingInformationType", {mapping}});
  records.push_back({"ReferenceInformationType", {is_indexed ? "IndexToDirect" : "Direct"}});
  return {"LayerElement" + element, {number}, std::move(records)};
}

Fbx::Id Fbx::cluster(Id skin, Id bone, Ints vertices, Doubles weights, Doubles transform) {
  const Id id = add("Deformer", "", "Cluster", skin, {},
                    {{"Indexes", {std::move(vertices)}},
                     {"Weights", {std::move(weights)}},
                     {"Transform", {std::move(transform)}}});
  connect(bone, id);
  return id;
}

Fbx::Id Fbx::blend_channel(Id mesh, const std::string& name, Doubles full_weights, double percent) {
  return add("Deformer", name, "BlendShapeChannel", add("Deformer", "", "BlendShape", mesh),
             {{"DeformPercent", {percent}}}, {{"FullWeights", {std::move(full_weights)}}});
}

Fbx::Id Fbx::shape(Id channel, const std::string& name, Ints vertices, Doubles offsets) {
  return add("Geometry", name, "Shape", channel, {},
             {{"Indexes", {std::move(vertices)}}, {"Vertices", {std::move(offsets)}}});
}

Fbx::Id Fbx::texture(Id material, const std::string& property, const std::string& path,
                     const Properties& properties) {
  return add("Texture", "file", "", material, properties, {{"RelativeFilename", {path}}}, property);
}

int64_t Fbx::ticks(double seconds) const {
  return std::llround(seconds * (has_new_ticks ? 141120000 : 46186158000));
}

Fbx::Id Fbx::take(const std::string& name, double start, double stop) {
  const Id stack = add("AnimationStack", name, "", {},
                       {{"LocalStart", {ticks(start)}}, {"LocalStop", {ticks(stop)}}});
  return add("AnimationLayer", "base", "", stack);
}

Fbx::Id Fbx::animate(Id layer, Id object, const std::string& property, const std::string& channel,
                     const std::vector<Key>& keys) {
  std::vector<int64_t> times;
  std::vector<float> values;
  std::vector<float> data;
  Ints flags;
  for (const Key& key : keys) {
    times.push_back(ticks(key.seconds));
    values.push_back(key.value);
    flags.push_back(key.flags);
    const auto weights = static_cast<uint32_t>(std::lround(key.data[2] * 9999) |
                                               std::lround(key.data[3] * 9999) << 16);
    data.insert(data.end(), {key.data[0], key.data[1],
                             key.flags == tcb ? key.data[2] : std::bit_cast<float>(weights), 0});
  }
  const Id node = add("AnimationCurveNode", "", "", layer);
  connect(node, object, property);
  return add("AnimationCurve", "", "", node, {},
             {{"KeyTime", {times}},
              {"KeyValueFloat", {values}},
              {"KeyAttrFlags", {flags}},
              {"KeyAttrDataFloat", {data}},
              {"KeyAttrRefCount", {Ints(keys.size(), 1)}}},
             "d|" + channel);
}

Fbx::Records Fbx::sections(Form form) const {
  Records objects = objects_;
  for (Record& object : objects) {
    auto& name = std::get<std::string>(object.values[1]);
    if (form.is_text) name.insert(0, object.name + "::");
    if (!form.is_text) name.append("\0\1", 2).append(object.name);
  }
  const Record model_template{"PropertyTemplate", {"FbxNode"}, {property_list(model_defaults)}};
  return {{"FBXHeaderExtension",
           {},
           {{"FBXHeaderVersion", {1004}},
            {"FBXVersion", {form.version}},
            {"Creator", {creator}},
            {"OtherFlags", {}, {{"TCDefinition", {has_new_ticks ? 0 : 127}}}}}},
          {"GlobalSettings", {}, {property_list(settings)}},
          {"Definitions", {}, {{"ObjectType", {"Model"}, {model_template}}}},
          {"Objects", {}, std::move(objects)},
          {"Connections", {}, connections_}};
}

Fbx fbx_arm(ByteView picture) {
  using Doubles = Fbx::Doubles;
  using Ints = Fbx::Ints;
  Fbx fbx;
  fbx.settings = {{"UpAxis", {2}}, {"FrontAxis", {1}}, {"FrontAxisSign", {-1}}};
  const Fbx::Id upper = fbx.model("upper", Fbx::root, {{"Lcl Scaling", {1, 2, 1}}});
  const Fbx::Id lower = fbx.model("lower", upper,
                                  {{"Lcl Translation", {1, 0, 0}},
                                   {"InheritType", {2}},
                                   {"RotationOrder", {4}},
                                   {"RotationPivot", {0, 0.5, 0}},
                                   {"PreRotation", {0, 0, 10}}});
  const Fbx::Id arm = fbx.model("arm \"left\"", Fbx::root, {{"GeometricTranslation", {0, 0, 1}}});
  const Fbx::Id mesh = fbx.mesh(
      arm, {0, 0, 0, 1, 0, 0, 2, 0, 0, 2, 1, 0, 1, 1, 0, 0, 1, 0}, {{0, 1, 4, 5}, {1, 2, 3, 4}},
      {Fbx::layer("Normal", "AllSame", {{"Normals", {Doubles{0, 0, 1}}}}),
       Fbx::layer("Tangent", "AllSame", {{"Tangents", {Doubles{1, 0, 0}}}}),
       Fbx::layer("Binormal", "AllSame", {{"Binormals", {Doubles{0, 1, 0}}}}),
       Fbx::layer("UV", "ByPolygonVertex",
                  {{"UV", {Doubles{0, 0, 1, 0, 1, 1, 0, 1}}},
                   {"UVIndex", {Ints{0, 1, 2, 3, 0, 1, 2, 3}}}}),
       Fbx::layer("Color", "ByPolygon", {{"Colors", {Doubles{1, 0, 0, 1, 0, 1, 0, 1}}}}),
       Fbx::layer("Material", "ByPolygon", {{"Materials", {Ints{0, 1}}}})});

  const Fbx::Id cloth = fbx.add("Material", "cloth", "", arm, {{"ShininessExponent", {25}}});
  fbx.add("Material", "steel", "", arm,
          {{"Maya|baseColor", {0.5, 0.5, 0.5}}, {"Maya|metalness", {1}}});
  const Fbx::Id weave = fbx.texture(cloth, "DiffuseColor", "weave.png", {{"Scaling", {2, 2, 1}}});
  fbx.add("Video", "weave", "Clip", weave, {},
          {{"Content", {Bytes(picture.begin(), picture.end())}}});

  const Fbx::Id skin = fbx.add("Deformer", "", "Skin", mesh);
  fbx.cluster(skin, upper, {0, 1, 4, 5}, {1, 0.5, 0.5, 1},
              {1, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
  fbx.cluster(skin, lower, {1, 2, 3, 4}, {0.5, 1, 1, 0.5},
              {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1});
  const Fbx::Id flex = fbx.blend_channel(mesh, "flex", {50, 100});
  fbx.shape(flex, "half", {4}, {0, 0.1, 0});
  fbx.shape(flex, "full", {4, 5}, {0, 0.5, 0, 0, 0.25, 0});

  const Fbx::Id wave = fbx.take("wave", 0, 2);
  const Fbx::Id swing = fbx.animate(wave, lower, "Lcl Rotation", "Z",
                                    {{0, 0, Fbx::weighted, {0, 0, 0.5F, 0.2F}},
                                     {0.25, 30, Fbx::automatic},
                                     {0.5, 80, Fbx::tcb, {0.5F, 0, 0.5F}},
                                     {0.75, 60, Fbx::clamped}});
  fbx.record(swing, "Post-Extrapolation").children = {{"Type", {int64_t{'M'}}},
                                                      {"Repetition", {-1}}};
  const Fbx::Id shiver = fbx.add("AnimationLayer", "shiver", "", wave - 1, {{"Weight", {50}}});
  fbx.animate(shiver, lower, "Lcl Rotation", "X", {{0, 0}, {1, 20}});
  const Fbx::Id pump = fbx.take("pump", 1, 2);
  fbx.animate(pump, flex, "DeformPercent", "DeformPercent", {{1, 0}, {2, 100}});
  fbx.animate(pump, upper, "Lcl Scaling", "X",
              {{1, 1, Fbx::step}, {1.5, 2, Fbx::step_next}, {2, 1}});
  return fbx;
}

}  // namespace kiln::samples
