#include "kiln/formats/archives/readers.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gltf/glb_layout.hpp"
#include "kiln/formats/gltf/materials.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/text/edited_json.hpp"

namespace kiln::archives {
namespace {

using namespace gltf::layout;

/// The images that lie in the file's own buffer.
class GlbImages final : public Archive {
 public:
  explicit GlbImages(const ArchiveFile& file) : Archive(file.bytes, "glb", Winner::first) {
    constexpr uint64_t text_start = header_size + chunk_header_size;
    const Bytes header = bytes().read(0, text_start);
    const ByteReader fields(header, "the GLB file");
    if (fields.at<uint32_t>(4) != 2) return;
    const uint64_t text_size = fields.at<uint32_t>(header_size);
    const Json root = parse_edited_json(bytes().read(text_start, text_size));
    const std::span<const Json> images = gltf::items_of(root, "images");
    for (size_t i = 0; i < images.size(); ++i) {
      const std::string name = gltf::embedded_image_name(root, i);
      if (name.empty()) continue;
      const Json& view =
          root.at("bufferViews").at(size_t{gltf::index_below(images[i].at("bufferView"))});
      const uint64_t offset = gltf::index_below(gltf::integer_or(view, "byteOffset", 0));
      const Region& image =
          images_.emplace_back(bytes().part(text_start + text_size + chunk_header_size + offset,
                                            gltf::index_below(view.at("byteLength"))));
      add(name, image.size(), images_.size() - 1);
    }
  }

 private:
  Packed locate(const Entry& entry) const override { return {images_[entry.record]}; }

  std::vector<Region> images_;
};

}  // namespace

std::unique_ptr<Archive> read_glb_images(const ArchiveFile& file) {
  return std::make_unique<GlbImages>(file);
}

}  // namespace kiln::archives
