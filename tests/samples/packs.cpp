#include "kiln/tests/samples/packs.hpp"

#include "kiln/formats/archives/zip_writer.hpp"
#include "kiln/formats/textures/write_texture.hpp"
#include "kiln/tests/samples/textures.hpp"

namespace kiln::samples {
namespace {

constexpr int page_side = 128;

constexpr std::string_view yard_script = R"(textures/yard/fence
{
	surfaceparm metalsteps
	cull none
	{
		map textures/yard/Fence.tga
		alphaFunc GE128
		depthWrite
	}
	{
		map $lightmap
		blendFunc filter
		depthFunc equal
	}
}

textures/yard/lamp
{
	q3map_surfacelight 500
	{
		map $lightmap
	}
	{
		map textures/yard/brick.tga
		blendFunc filter
	}
	{
		map textures/yard/seams.tga
		blendFunc add
	}
}

textures/yard/pond
{
	surfaceparm water
	{
		map textures/yard/pond.tga
		tcMod scroll 0.1 0
	}
}

textures/yard/sky
{
	surfaceparm sky
	skyParms - 512 -
	{
		map $whiteimage
		rgbGen const ( 0.1 0.3 0.6 )
	}
	{
		map textures/yard/pond.tga
		blendFunc add
		rgbGen const ( 0.6 0.6 0.6 )
		tcMod scale 3 3
	}
}
)";

Bytes file_of(Image image, Container container) {
  MemorySink sink;
  write_texture(Texture(std::move(image)), {container}, sink);
  return {sink.bytes().begin(), sink.bytes().end()};
}

Bytes quake3_map_of(const MapScene& scene) {
  return quake3_map(scene, "IBSP", {quake3_page(scene, page_side)});
}

}  // namespace

Bytes pk3_of(const PackFiles& files) {
  MemorySink sink;
  ZipWriter zip(sink);
  for (const auto& [name, bytes] : files) zip.add(name, bytes);
  zip.finish();
  return {sink.bytes().begin(), sink.bytes().end()};
}

MapScene gallery(const std::vector<std::string>& materials) {
  MapScene scene{.light = test_room().light};
  for (const std::string& material : materials) {
    const auto left = static_cast<float>(16 * scene.faces.size());
    scene.faces.push_back({{left, 0, 0}, {1, 0, 0}, {0, 1, 0}, {16, 16}, material});
  }
  return scene;
}

Bytes quake3_gallery(const std::vector<std::string>& materials) {
  return quake3_map_of(gallery(materials));
}

Bytes yard_pack() {
  MapScene scene = courtyard(1);
  for (MapFace& face : scene.faces) face.material = "textures/yard/brick";
  scene.faces[0].material = "textures/yard/dirt";
  scene.faces[1].material = "textures/yard/lamp";
  scene.faces.push_back({{160, 16, 0}, {1, 0, 0}, {0, 0, 1}, {80, 48}, "textures/yard/fence"});
  scene.faces.push_back({{160, 160, 1}, {1, 0, 0}, {0, 1, 0}, {64, 64}, "textures/yard/pond"});
  scene.faces.push_back({{0, 0, 256}, {0, 1, 0}, {1, 0, 0}, {256, 256}, "textures/yard/sky", {}});
  scene.entities = R"({"classname" "worldspawn"}
{"classname" "info_player_deathmatch" "origin" "240 240 24" "angle" "235"})";
  return pk3_of({{"maps/yard.bsp", quake3_map_of(scene)},
                 {"levelshots/yard.png", file_of(brick_albedo(16), Container::png)},
                 {"scripts/yard.shader", {yard_script.begin(), yard_script.end()}},
                 {"textures/yard/brick.png", file_of(brick_albedo(64), Container::png)},
                 {"textures/yard/brick_norm.png", file_of(brick_normals(64), Container::png)},
                 {"textures/yard/dirt.tga", file_of(dirt(32), Container::tga)},
                 {"textures/yard/fence.png", file_of(fence(64), Container::png)},
                 {"textures/yard/pond.tga", file_of(dirt(16), Container::tga)},
                 {"textures/yard/seams.tga", file_of(mortar_mask(64), Container::tga)}});
}

}  // namespace kiln::samples
