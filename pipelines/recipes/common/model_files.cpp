#include "kiln/pipelines/recipes/common/model_files.hpp"

#include "kiln/core/text.hpp"
#include "kiln/pipelines/recipes/common/clip_files.hpp"
#include "kiln/scene/assemble.hpp"
#include "kiln/scene/join_clips.hpp"
#include "kiln/scene/pose.hpp"

namespace kiln {
namespace {

using scene::Repairs;

struct RepairKind {
  size_t Repairs::* count;
  std::string_view key;
  std::string_view before;  ///< The warning, round the count.
  std::string_view noun;
  std::string_view after;
};

constexpr auto repair_kinds = std::to_array<RepairKind>({
    {&Repairs::degenerate_triangles, "degenerate_triangles", "dropped", "degenerate triangle", ""},
    {&Repairs::duplicate_triangles, "duplicate_triangles", "dropped", "duplicate triangle", ""},
    {&Repairs::non_manifold_edges, "non_manifold_edges", "kept", "non-manifold edge", ""},
    {&Repairs::missing_normals, "missing_normals", "made the missing normals of", "point", ""},
    {&Repairs::unnormalized_weights, "unnormalized_weights", "scaled the skin weights of", "point",
     " to sum to 1"},
    {&Repairs::unweighted_points, "unweighted_points", "bound", "point",
     " without skin weights to the mesh's node"},
});

void add_parts(Bake& bake, Character& character, const Path& path, ImportedModel file,
               Repairs& totals) {
  for (const RepairKind& kind : repair_kinds) {
    const size_t count = file.repairs.*kind.count;
    totals.*kind.count += count;
    if (count > 0)
      bake.warn(path, fmt::format("{} {}{}", kind.before, counted(count, kind.noun), kind.after));
  }
  if (const auto unit = static_cast<float>(file.metres_per_unit);
      unit != 1 && !bake.options.has(scale_option)) {
    bake.warn(path,
              fmt::format("it keeps its own unit of length; --scale {} gives glTF's metres", unit));
  }
  character.sources.resize(character.sources.size() + file.model.meshes.size(), path);
  if (character.model.nodes.empty()) {
    character.model = std::move(file.model);
    character.metres_per_unit = file.metres_per_unit;
  } else {
    bake.warn(path, join(character.model, std::move(file.model), file_label(path)));
  }
}

/// glTF draws a primitive without normals flat. The importer has made some for it all the same.
void settle_flat_shading(ImportedModel& file, Fidelity fidelity) {
  for (scene::Mesh& mesh : file.model.meshes) {
    for (scene::Primitive& primitive : mesh.primitives) {
      if (fidelity == Fidelity::for_reduction) primitive.attributes.normals = true;
      if (!primitive.attributes.normals) file.repairs.missing_normals = 0;
    }
  }
}

/// The joints of a skin need a common root.
bool needs_root(const scene::Scene& model, Fidelity fidelity) {
  if (fidelity == Fidelity::for_reduction) {
    return std::ranges::count(model.nodes, scene::none, &scene::Node::parent) > 1;
  }
  std::vector<uint32_t> roots(model.nodes.size());
  for (uint32_t node = 0; node < roots.size(); ++node) {
    roots[node] = model.nodes[node].parent == scene::none ? node : roots[model.nodes[node].parent];
  }
  return std::ranges::any_of(model.meshes, [&](const scene::Mesh& mesh) {
    return std::ranges::any_of(mesh.joints, [&](const scene::Joint& joint) {
      return roots[joint.node] != roots[mesh.joints.front().node];
    });
  });
}

}  // namespace

const Option<float> scale_option = number_option(
    "scale", 1, {1e-6, 1e6}, "Scale the scene: 0.01 turns centimetres into glTF's metres.");

std::span<const std::string_view> glb_extension() {
  static constexpr std::array<std::string_view, 1> extensions{"glb"};
  return extensions;
}

Json describe_repairs(const Repairs& repairs) {
  Json counts;
  for (const RepairKind& kind : repair_kinds) counts[kind.key] = repairs.*kind.count;
  return counts;
}

std::vector<Json::Array> node_names_by_mesh(const scene::Scene& model) {
  std::vector<Json::Array> names(model.meshes.size());
  for (const scene::Node& node : model.nodes) {
    if (node.mesh != scene::none) names[node.mesh].emplace_back(node.name);
  }
  return names;
}

ImportedModel read_model_file(Bake& bake, const Path& path, Textures textures) {
  const Bytes bytes = bake.files.read(path);
  ImportedModel file =
      concerning(path.string(), [&] { return read_model(bytes, path, bake.files, textures); });
  bake.warn(path, file.warnings);
  return file;
}

Character read_character(Bake& bake, std::span<const Path> paths, Textures textures,
                         Fidelity fidelity) {
  Character character;
  scene::Scene& model = character.model;
  Repairs totals;
  // Clips without a mesh wait until the skeleton is whole.
  std::vector<std::pair<Path, ImportedModel>> clip_files;
  for (const Path& path : paths) {
    ImportedModel file = read_model_file(bake, path, textures);
    if (file.model.meshes.empty()) {
      clip_files.emplace_back(path, std::move(file));
    } else {
      settle_flat_shading(file, fidelity);
      add_parts(bake, character, path, std::move(file), totals);
    }
  }
  if (model.meshes.empty()) {
    fail(ErrorKind::invalid, "{}: it holds no mesh; name the {}, and add this file with --clips",
         paths.front().string(), extension_of(paths.front()) == "md5anim" ? ".md5mesh" : "model");
  }
  for (auto& [path, file] : clip_files) {
    join_clips(model.clips, clips_for(bake, character, path, std::move(file)), file_label(path));
  }
  add_clip_files(bake, character);
  const float scale = bake.options.get(scale_option);
  if (scale != 1 || needs_root(model, fidelity)) {
    add_root(model, {.name = "scene", .transform = {.scale = scene::vec3(scale)}});
  }
  hold_in_place(bake, character);
  bake.stats["repairs"] = describe_repairs(totals);
  return character;
}

void limit_bones(Bake& bake, scene::Scene& model, int most) {
  size_t cut = 0;
  for (scene::Mesh& part : model.meshes) {
    const size_t count = limit_influences(part.points, most);
    // Vertices that differed only in their weakest bones are now one.
    if (Repairs counted_before; count > 0) mend(part, counted_before);
    cut += count;
  }
  if (cut == 0) return;
  bake.warn(bake.input(), fmt::format("kept the {} strongest bones of {}; --max-bones keeps more",
                                      most, counted(cut, "point")));
}

scene::Paints read_paints(Bake& bake, const scene::Scene& model) {
  Warnings warnings;
  scene::Paints paints = read_paints(model, warnings);
  bake.warn(bake.input(), warnings);
  return paints;
}

mesh::Exhibit exhibit_of(const scene::Scene& model, std::string_view label) {
  return {fmt::format("{}: {}", label, counted(model.triangle_count(), "triangle")),
          posed_meshes(model, rest_pose(model))};
}

Image draw_crowd(const mesh::Crowd& crowd) {
  constexpr size_t most_rows = 3;
  constexpr size_t longest_name = 20;
  const size_t rows = std::min(most_rows, crowd.clips.size());
  const size_t columns =
      std::min<size_t>(6, std::ranges::max(crowd.clips, {}, &mesh::Crowd::Clip::frames).frames);
  std::vector<mesh::Exhibit> exhibits;
  for (size_t row = 0; row < rows; ++row) {
    const mesh::Crowd::Clip& clip = crowd.clips[row * crowd.clips.size() / rows];
    for (size_t column = 0; column < columns; ++column) {
      const size_t frame = column * clip.frames / columns;
      exhibits.push_back({fmt::format("{}, frame {}", clip.name.substr(0, longest_name), frame),
                          {crowd.frame_mesh(clip, frame)}});
    }
  }
  return draw_exhibits(exhibits, {}, static_cast<int>(columns));
}

}  // namespace kiln
