#pragma once

#include "kiln/core/json.hpp"

namespace kiln::scene {

/// What Kiln hands on of a glTF object without understanding it. Neither part holds an index into
/// the file, so it stays true wherever the object goes.
struct Passthrough {
  Json extras;
  Json extensions;  ///< An object, or null.

  void drop_extension(std::string_view name) {
    if (extensions.is_null()) return;
    Json::Object rest = extensions.object();
    std::erase_if(rest, [&](const auto& member) { return member.first == name; });
    extensions = rest.empty() ? Json() : Json(std::move(rest));
  }

  bool operator==(const Passthrough&) const = default;
};

}  // namespace kiln::scene
