#include <cmath>

#include "kiln/core/glob.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/gltf/crowd_file.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/pipelines/recipes/common/clip_files.hpp"
#include "kiln/pipelines/recipes/common/encoding.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/common/model_files.hpp"
#include "kiln/pipelines/recipes/common/shipping.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln::crowd_tool {
namespace {

const auto triangles =
    integer_option("triangles", 100, {4, 1000000}, "The most triangles that the mesh may have.");
const auto fps = number_option("fps", 20, {0.1, 1000}, "Frames to a second of each clip.");
const auto clip_option =
    text_option({.name = "clip",
                 .value_name = "NAME",
                 .help = "Bake only these clips, in this order: a name, or else a glob.",
                 .repeatable = true});
const auto omit =
    text_option({.name = "omit",
                 .value_name = "GLOB",
                 .help = "Leave out the parts whose name matches, such as spare weapons.",
                 .repeatable = true,
                 .is_path_like = true});
// Only containers that keep all 16 bits.
const auto vat =
    output_option("vat", std::array<std::string_view, 6>{"ktx2", "dds", "ktx", "png", "exr", "tif"},
                  "Also write the frames as a vertex animation texture.");

void select_clips(scene::Scene& model, const std::vector<std::string>& wanted) {
  if (wanted.empty()) return;
  std::vector<std::string> names;
  names.reserve(model.clips.size());
  for (const scene::Clip& clip : model.clips) names.push_back(clip.name);
  std::vector<scene::Clip> chosen;
  for (const std::string& name : wanted) {
    if (names.empty()) fail(ErrorKind::invalid, "there is no clip '{}', nor any other", name);
    const bool is_glob = has_wildcard(name) && std::ranges::count(names, name) == 0;
    const auto matches = [&](const std::string& each) {
      return is_glob ? glob_matches(name, each) : name == each;
    };
    if (std::ranges::none_of(names, matches)) {
      fail(ErrorKind::invalid, "there is no clip '{}'{} It has {}", name, suggestion(name, names),
           list_in_words(names, "and"));
    }
    for (const scene::Clip& clip : model.clips) {
      if (matches(clip.name) && std::ranges::count(chosen, clip.name, &scene::Clip::name) == 0) {
        chosen.push_back(clip);
      }
    }
  }
  model.clips = std::move(chosen);
}

bool is_hidden(const scene::Node& node) {
  const Json* shown =
      gltf::find_path(node.passthrough.extensions, {"KHR_node_visibility", "visible"});
  return shown != nullptr && *shown == Json(false);
}

void omit_parts(Bake& bake, scene::Scene& model) {
  for (const std::string& glob : bake.options.all(omit)) {
    const size_t before = model.triangle_count();
    for (scene::Node& node : model.nodes) {
      if (node.mesh == scene::none) continue;
      if (glob_matches(glob, node.name) || glob_matches(glob, model.meshes[node.mesh].name))
        node.mesh = scene::none;
    }
    if (model.triangle_count() == before)
      bake.warn(bake.input(), fmt::format("--omit '{}' matches no part", glob));
  }
  if (std::ranges::any_of(model.nodes, is_hidden)) {
    bake.warn(bake.input(), "what KHR_node_visibility hides is baked too, unless --omit names it");
  }
  if (model.triangle_count() == 0) fail(ErrorKind::invalid, "--omit leaves no part");
  for (scene::Clip& clip : model.clips) {
    // The keys stay, since the last of them may be what gives the clip its length.
    for (scene::Channel& channel : clip.channels) {
      if (channel.property == scene::Property::weights &&
          model.nodes[channel.node].mesh == scene::none)
        channel.values = channel.slopes = {};
    }
  }
}

void check_vat_rows(const Path& path, double frames) {
  if (frames <= max_image_side) return;
  fail(ErrorKind::limit,
       "{}: {:.0f} frames are more than an image's {} rows; lower --fps, or choose with --clip",
       path.string(), frames, max_image_side);
}

void write_vat(Bake& bake, const Path& path, const mesh::Crowd& crowd) {
  EncodeOptions encoding{*container_for(extension_of(path))};
  if (is_gpu_container(encoding.container)) encoding.format = &pixel_format("rgba32f");
  const Texture texture(concerning(path.string(), [&] { return vertex_animation_texture(crowd); }));
  write_texture_file(bake, path, texture, encoding);
}

void report_outline(Bake& bake, const mesh::Crowd& crowd) {
  constexpr double least_iou = 0.75;
  constexpr double most_lost = 0.01;
  const auto rounded = [](double share) { return std::round(share * 1e4) / 1e4; };
  bake.stats["outline"] =
      Json::Object{{"iou", rounded(crowd.outline_iou)}, {"lost", rounded(crowd.outline_lost)}};
  if (crowd.outline_iou >= least_iou && crowd.outline_lost <= most_lost) return;
  bake.warn(
      bake.input(),
      fmt::format("{} keep its outline poorly: the silhouettes overlap by {:.0f}%, and {:.1f}% "
                  "of the source's is lost; raise --triangles, or --omit loose parts",
                  counted(crowd.triangles.size(), "triangle"), 100 * crowd.outline_iou,
                  100 * crowd.outline_lost));
}

void expand(Expansion& expansion) {
  for (Job& job : list_clip_folders(expansion)) expansion.add(std::move(job));
}

void bake_crowd(Bake& bake) {
  const OptionValues& options = bake.options;
  Character character = read_character(bake, bake.job.inputs);
  scene::Scene& model = character.model;
  select_clips(model, options.all(clip_option));
  omit_parts(bake, model);
  // As a float, 29.97 would be stored as 29.969999313354492.
  const double rate = options.value(fps).number();
  const std::optional<Path> vat_path = options.find(vat);
  if (vat_path) check_vat_rows(*vat_path, mesh::count_crowd_frames(model, rate));
  const mesh::Crowd crowd =
      mesh::build_crowd(model, read_paints(bake, model), options.get(triangles), rate);
  if (std::cmp_greater(crowd.triangles.size(), options.get(triangles))) {
    fail(ErrorKind::limit, "it cannot be reduced below {} triangles", crowd.triangles.size());
  }
  bake.outputs.write(bake.job.output, [&](ByteSink& sink) {
    note_sizes(bake, plain_sizes(model),
               gltf::write_crowd(crowd, model.copyright, sink, geometry_of(options)));
  });
  if (vat_path) write_vat(bake, *vat_path, crowd);
  if (options.has(preview_option)) write_preview(bake, draw_crowd(crowd));
  bake.stats["source_triangles"] = model.triangle_count();
  bake.stats["triangles"] = crowd.triangles.size();
  bake.stats["vertices"] = crowd.colors.size();
  report_outline(bake, crowd);
  bake.stats["frames"] = crowd.frame_count();
  bake.stats["clips"] = with_velocities(gltf::describe_clips(crowd), character);
}

}  // namespace

Recipe recipe() {
  return {.name = "crowd",
          .summary = "Bake a character and its clips into a tiny mesh, for far crowds",
          .examples = {"knight.glb -o knight_far.glb --preview frames.png",
                       "body.fbx boots.fbx --join -o far.glb --clip Walk --clip Idle",
                       "fox.glb -o fox_far.glb --triangles 200 --fps 30 --vat fox_frames.ktx2"},
          .inputs = Recipe::Inputs::joinable,
          .input_extensions = model_extensions(),
          .output_extensions = glb_extension(),
          .options = {&triangles, &fps, &clip_option, &clips_option, &in_place_option, &omit, &vat,
                      &scale_option, &geometry_option, &profile_option},
          .expand = expand,
          .bake = bake_crowd,
          .overrides = {&scale_option}};
}

}  // namespace kiln::crowd_tool
