#pragma once

#include "kiln/formats/models/fbx/document.hpp"
#include "kiln/formats/models/import.hpp"

namespace kiln::fbx {

/// One corner of a polygon, by each of the ways in which a layer may count it.
struct Corner {
  uint32_t index = 0;  ///< Among those of all polygons.
  uint32_t vertex = 0;
  uint32_t polygon = 0;
};

/// A LayerElement: one attribute of a mesh, given for each corner, vertex or polygon, or once.
class Layer {
 public:
  /// The names of an element's records, and how many numbers make one value.
  struct Kind {
    std::string_view element, values, indices;
    int width = 1;
  };

  /// A geometry's layers of that kind in their order, without those that are empty.
  static std::vector<Layer> read_all(const Document& document, const Record& geometry,
                                     const Kind& kind, importing::Import& import);

  std::string_view name() const { return name_; }
  /// Empty where the file gives none.
  std::span<const float> at(const Corner& corner) const;

 private:
  std::string_view name_;
  const Kind* kind_ = nullptr;
  uint32_t Corner::* mapping_ = nullptr;  ///< Null if one value serves all.
  std::vector<float> values_;
  std::vector<int32_t> indices_;  ///< Empty if the values are in the mapping's order.
};

}  // namespace kiln::fbx
