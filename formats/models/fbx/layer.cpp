#include "kiln/formats/models/fbx/layer.hpp"

#include "kiln/core/text.hpp"

namespace kiln::fbx {
namespace {

std::optional<uint32_t Corner::*> mapping_named(std::string_view name) {
  if (name == "ByPolygonVertex") return &Corner::index;
  if (is_one_of(name, "ByVertice", "ByVertex", "ByControlPoint")) return &Corner::vertex;
  if (name == "ByPolygon") return &Corner::polygon;
  if (name == "AllSame") return nullptr;
  return std::nullopt;
}

}  // namespace

std::vector<Layer> Layer::read_all(const Document& document, const Record& geometry,
                                   const Kind& kind, importing::Import& import) {
  constexpr size_t most = scene::most_attribute_sets;
  std::vector<const Record*> elements;
  for (const Record& child : geometry.children) {
    if (child.name == kind.element) elements.push_back(&child);
  }
  std::ranges::stable_sort(elements, {}, [](const Record* element) { return element->integer(); });

  std::vector<Layer> layers;
  for (const Record* element : elements) {
    document.spend(element->children.size());
    Layer layer;
    layer.values_ = document.numbers<float>((*element)[kind.values]);
    if (layer.values_.empty()) continue;
    const auto mapping = mapping_named((*element)["MappingInformationType"].text());
    if (!mapping) {
      import.warn(fmt::format("a {} with an unknown mapping is left out", kind.element));
      continue;
    }
    if (layers.size() == most) {
      import.warn(fmt::format("a mesh keeps only its first {} of {}", most, kind.element));
      break;
    }
    if (!kind.indices.empty() && (*element)["ReferenceInformationType"].text() != "Direct") {
      layer.indices_ = document.numbers<int32_t>((*element)[kind.indices]);
    }
    layer.name_ = (*element)["Name"].text();
    layer.kind_ = &kind;
    layer.mapping_ = *mapping;
    layers.push_back(std::move(layer));
  }
  return layers;
}

std::span<const float> Layer::at(const Corner& corner) const {
  const auto check = [&](size_t index, size_t count, std::string_view list) {
    if (index < count) return;
    fail(ErrorKind::invalid, "it needs item {} of {}, which has only {}", index, list, count);
  };
  size_t index = mapping_ != nullptr ? corner.*mapping_ : 0;
  if (!indices_.empty()) {
    check(index, indices_.size(), kind_->indices);
    if (indices_[index] < 0) return {};
    index = indices_[index];
  }
  check(index, values_.size() / kind_->width, kind_->values);
  return std::span(values_).subspan(index * kind_->width, kind_->width);
}

}  // namespace kiln::fbx
