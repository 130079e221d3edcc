#pragma once

#include <functional>
#include <optional>
#include <set>

#include "kiln/formats/models/pictures/treatment.hpp"
#include "kiln/scene/scene.hpp"

// From the pictures that a scene has to those that it ships.
namespace kiln::pictures {

/// One picture to ship.
struct Order {
  std::vector<uint32_t> sources;  ///< Pictures of the scene.
  /// Without one, the only source stays as it is.
  std::optional<Treatment> treatment;
};

struct Orders {
  std::vector<Order> orders;
  /// The scene's, without loose maps. Their textures name orders in place of pictures.
  std::vector<scene::Material> materials;
  Warnings warnings;
};

/// Decodes nothing. `broken` are the pictures that are known to be unreadable.
Orders order_pictures(const scene::Scene& model, const Settings& settings,
                      const std::set<uint32_t>& broken = {});

/// Carries out an order that has a treatment, or fetches its result.
using Supplier = std::function<Treated(const Order&)>;

/// Leaves the scene with no loose map, and with each picture that it uses once, in a format that
/// glTF can hold. `supply` is called from several threads.
Warnings ship_pictures(scene::Scene& model, const Settings& settings, const Supplier& supply);

/// The supplier that does the work on the spot.
Treated treat(const scene::Scene& model, const Order& order);

}  // namespace kiln::pictures
