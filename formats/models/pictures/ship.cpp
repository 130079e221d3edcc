#include <cctype>
#include <map>
#include <utility>

#include "kiln/core/parallel.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/bytes/wire.hpp"
#include "kiln/formats/models/pictures/orders.hpp"

namespace kiln::pictures {
namespace {

using scene::none;
using scene::Picture;

/// "wall.tga" as a WebP file is "wall.webp". A name without an extension stays.
std::string renamed(const std::string& name, std::string_view old_type, std::string_view new_type) {
  constexpr size_t longest_extension = 4;
  const size_t dot = name.rfind('.');
  const bool has_extension = dot != std::string::npos &&
                             name.size() - dot <= longest_extension + 1 &&
                             std::isalpha(static_cast<unsigned char>(name[dot + 1])) != 0;
  if (old_type == new_type || !has_extension) return name;
  const std::string_view ending = new_type.substr(new_type.find('/') + 1);
  return name.substr(0, dot + 1).append(ending == "jpeg" ? "jpg" : ending);
}

class Shipment {
 public:
  Shipment(scene::Scene& model, const Supplier& supply) : model_(model), supply_(supply) {}

  Warnings ship(const Settings& settings) && {
    // Each failure takes a picture out of the plan, so this ends.
    Orders plan = order_pictures(model_, settings);
    while (!fill(plan.orders)) plan = order_pictures(model_, settings, broken_);
    for (std::string& text : plan.warnings) warn(std::move(text));

    std::vector<Picture> sources = std::exchange(model_.pictures, {});
    std::vector<uint32_t> places;
    places.reserve(plan.orders.size());
    for (const Order& order : plan.orders)
      places.push_back(place(order, sources[order.sources[0]]));
    model_.materials = std::move(plan.materials);
    for (scene::Material& material : model_.materials) {
      for (scene::TextureUse& use : material.textures) {
        use.picture = places[use.picture];
        if (use.fallback != none) use.fallback = places[use.fallback];
      }
      std::erase_if(material.textures, [](const auto& use) { return use.picture == none; });
    }
    return std::move(warnings_);
  }

 private:
  static ContentHash key_of(const Order& order) {
    return wire::hash(std::tie(order.sources, order.treatment));
  }

  void warn(std::string text) {
    if (std::ranges::count(warnings_, text) == 0) warnings_.push_back(std::move(text));
  }

  std::string label_of(uint32_t picture) const {
    const std::string& name = model_.pictures[picture].name;
    return name.empty() ? fmt::format("its image {}", picture)
                        : fmt::format("its texture '{}'", name);
  }

  /// Gets the results that are not yet at hand. Returns whether all succeeded.
  bool fill(std::span<const Order> orders) {
    std::vector<std::pair<const Order*, Treated*>> open;
    for (const Order& order : orders) {
      if (!order.treatment) continue;
      const auto [entry, is_new] = results_.try_emplace(key_of(order));
      if (is_new) open.emplace_back(&order, &entry->second);
    }
    parallel_for(open.size(), [&](size_t i) { *open[i].second = supply_(*open[i].first); });
    const size_t broken_before = broken_.size();
    for (const auto& [order, result] : open) review(*order, *result);
    return broken_.size() == broken_before;
  }

  void review(const Order& order, const Treated& result) {
    for (const auto& [source, text] : result.warnings) {
      const uint32_t picture = order.sources.at(source);
      if (!result.file.empty()) {
        warn(fmt::format("{}: {}", label_of(picture), text));
        continue;
      }
      broken_.insert(picture);
      std::string_view fate = "passes through unchanged";
      if (model_.pictures[picture].mime_type.empty()) fate = "is left out";
      if (!order.treatment->picks.empty()) fate = "cannot be packed with the material's other maps";
      warn(fmt::format("{} {}: {}", label_of(picture), fate, text));
    }
    if (order.treatment->settings.format == Format::jpeg && has_magic(result.file, "\x89PNG")) {
      warn(fmt::format("{} is stored as PNG, since JPEG has no alpha", label_of(order.sources[0])));
    }
  }

  /// Adds the order's picture to the scene, unless it has an equal one. `none` if there is nothing
  /// that glTF can hold.
  uint32_t place(const Order& order, Picture& source) {
    if (!order.treatment) {
      if (source.mime_type.empty()) return none;
      return model_.add_picture(
          {source.name, source.mime_type, std::move(source.bytes), source.source});
    }
    Bytes& file = results_.at(key_of(order)).file;
    const Format format =
        has_magic(file, "\x89PNG") ? Format::png : order.treatment->settings.format;
    const std::string_view type = mime_type_of(format);
    return model_.add_picture({renamed(source.name, source.mime_type, type), std::string(type),
                               std::move(file), source.source});
  }

  scene::Scene& model_;
  const Supplier& supply_;
  std::map<ContentHash, Treated> results_;
  std::set<uint32_t> broken_;
  Warnings warnings_;
};

}  // namespace

Warnings ship_pictures(scene::Scene& model, const Settings& settings, const Supplier& supply) {
  return Shipment(model, supply).ship(settings);
}

Treated treat(const scene::Scene& model, const Order& order) {
  std::vector<ByteView> files;
  files.reserve(order.sources.size());
  for (const uint32_t source : order.sources) files.emplace_back(model.pictures[source].bytes);
  return treat(files, order.treatment.value());
}

}  // namespace kiln::pictures
