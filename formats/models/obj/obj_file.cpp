#include "kiln/formats/models/obj/obj_file.hpp"

#include <cmath>
#include <map>
#include <utility>

#include "kiln/core/text.hpp"
#include "kiln/formats/models/obj/limits.hpp"
#include "kiln/formats/models/obj/statements.hpp"
#include "kiln/formats/models/obj/vertex_colors.hpp"

namespace kiln::obj {
namespace {

using importing::Import;
using scene::none;
using scene::vec4;

/// The kinds of index in a corner, in the order in which they are written.
constexpr std::array<std::string_view, 3> index_names{"vertex", "UV", "normal"};

class Parser {
 public:
  Parser(ByteView bytes, Import& import) : in_(bytes), import_(import) {}

  ObjFile parse() && {
    while (in_.next()) read_statement();
    in_.warn_of_skipped(import_);
    file_.colors = std::move(colors_).finish(file_.positions.size(), import_);
    for (const Group& group : file_.groups) {
      for (const Face& face : group.faces) check_indices(face);
    }
    return std::move(file_);
  }

 private:
  void read_statement() {
    const std::string_view keyword = in_.keyword();
    if (keyword == "v") return read_vertex();
    if (keyword == "vt") return read_uv();
    if (keyword == "vn") return read_normal();
    if (keyword == "f" || keyword == "fo") return read_face();
    if (keyword == "s") return read_smoothing_group();
    if (keyword == "o") return begin_object(in_.arguments().name());
    if (keyword == "g") return begin_group(in_.arguments().name());
    if (keyword == "usemtl") return use_material(in_.arguments().name());
    if (keyword == "mtllib") return read_libraries();
    if (keyword == "#mrgb" && !colors_.add_polypaint(in_.arguments().next())) return in_.skip();
    if (keyword.starts_with('#')) return;
    if (is_one_of(keyword, "l", "p")) return import_.warn("its lines and points are left out");
    if (is_one_of(keyword, "vp", "cstype", "deg", "bmat", "step", "curv", "curv2", "surf", "parm",
                  "trim", "hole", "scrv", "sp", "end", "con")) {
      return import_.warn("its free-form curves and surfaces are left out");
    }
    // To pass over a vertex would shift all later indices.
    const size_t letters = keyword.find_first_not_of("abcdefghijklmnopqrstuvwxyz_");
    if (is_one_of(keyword.substr(0, letters), "v", "vt", "vn", "f")) {
      in_.reject("expected a space after the keyword");
    }
    in_.skip();
  }

  /// The first four numbers and the rest, with zeros for those that are not there.
  struct Numbers {
    vec4 first{0}, rest{0};
    int count = 0;
  };

  Numbers numbers(std::initializer_list<int> counts, std::string_view in_words) const {
    Numbers found;
    Words words = in_.arguments();
    for (std::string_view word; !(word = words.next()).empty(); ++found.count) {
      const std::optional<double> value = to_number(word);
      if (!value) in_.reject(fmt::format("argument {} is no number", found.count + 1));
      if (found.count < 8)
        (found.count < 4 ? found.first : found.rest)[found.count % 4] = static_cast<float>(*value);
    }
    if (std::ranges::count(counts, found.count) == 0) {
      in_.reject(fmt::format("expected {} numbers, but found {}", in_words, found.count));
    }
    return found;
  }

  void read_vertex() {
    colors_.end_polypaint(file_.positions.size());
    const auto [first, rest, count] = numbers({3, 4, 6, 7}, "3, 4, 6 or 7");
    if (!std::isfinite(length(scene::dvec3(first)))) {
      wild_vertices_.emplace(file_.positions.size(), in_.line());
    }
    file_.positions.emplace_back(first);
    if (count == 4 && first.w != 1) {
      import_.warn("the fourth number of a vertex is left out, as only curves have weights");
    }
    if (count < 6) return;
    colors_.set(file_.positions.size() - 1, {first.w, rest[0], rest[1]},
                count == 7 ? std::optional(rest[2]) : std::nullopt);
  }

  void read_uv() {
    const scene::vec2 uv(numbers({1, 2, 3}, "1, 2 or 3").first);
    const bool is_finite = std::isfinite(uv.x) && std::isfinite(uv.y);
    if (!is_finite) import_.warn("UVs that are NaN or infinite become 0");
    file_.uvs.push_back(is_finite ? uv : scene::vec2(0));
  }

  void read_normal() { file_.normals.emplace_back(numbers({3}, "3").first); }

  void read_face() {
    Face face{in_.line(), static_cast<uint32_t>(file_.corners.size()), 0, material_, smoothing_};
    Words words = in_.arguments();
    for (std::string_view word; !(word = words.next()).empty();) {
      file_.corners.push_back(to_corner(word, ++face.corner_count));
      check_limit(face.corner_count, most_corners, "corners in one face");
    }
    if (face.corner_count == 0) in_.reject("the face has no corners");
    const std::span<const Corner> corners = file_.corners_of(face);
    const auto form = [](const Corner& corner) {
      return std::pair(corner.uv == none, corner.normal == none);
    };
    if (in_.is_unfinished() && (corners.size() < 3 || form(corners.back()) != form(corners[0]))) {
      in_.reject("the file ends in the middle of this face");
    }
    if (corners.size() < 3) {
      file_.corners.resize(face.first_corner);
      return import_.warn("its lines and points are left out");
    }
    if (file_.groups.empty()) add_group("defaultobject");
    file_.groups[group_].faces.push_back(face);
  }

  Corner to_corner(std::string_view word, uint32_t number) const {
    const std::array counts{file_.positions.size(), file_.uvs.size(), file_.normals.size()};
    std::array indices{none, none, none};
    for (size_t kind = 0; kind < 3; ++kind) {
      const std::string_view text(word.begin(), std::ranges::find(word, '/'));
      word.remove_prefix(std::min(word.size(), text.size() + 1));
      const std::optional<int64_t> index = text.empty() ? 0 : to_index(text);
      if (!index || (kind == 2 && !word.empty())) {
        in_.reject(fmt::format("corner {} is not v, v/vt, v//vn or v/vt/vn", number));
      }
      // Some write 0 or -1 for a UV or a normal that there is not.
      if (kind > 0 && (*index == 0 || (*index == -1 && counts[kind] == 0))) continue;
      const int64_t place = *index > 0 ? *index - 1 : static_cast<int64_t>(counts[kind]) + *index;
      if (*index == 0) in_.reject("vertices are counted from 1");
      if (place < 0 || place >= none) {
        in_.reject(fmt::format("there is no {} {}", index_names[kind], *index));
      }
      indices[kind] = static_cast<uint32_t>(place);
    }
    return {indices[0], indices[1], indices[2]};
  }

  /// A face may come before its vertices, so this waits for the end of the file.
  void check_indices(const Face& face) {
    const auto check = [&](uint32_t& index, size_t count, size_t kind) {
      if (index == none || index < count) return;
      if (kind == 0 || count > 0) {
        fail(ErrorKind::invalid, "line {}: the face has {} {}, but the file has only {}", face.line,
             index_names[kind], size_t{index} + 1, count);
      }
      if (!std::exchange(lacks_[kind], true)) {
        import_.warn(fmt::format("its faces name {}s, but it has none", index_names[kind]));
      }
      index = none;
    };
    for (Corner& corner : file_.corners_of(face)) {
      check(corner.position, file_.positions.size(), 0);
      check(corner.uv, file_.uvs.size(), 1);
      check(corner.normal, file_.normals.size(), 2);
      if (const auto wild = wild_vertices_.find(corner.position); wild != wild_vertices_.end()) {
        fail(ErrorKind::invalid, "line {}: the vertex has a position that is NaN or infinite",
             wild->second);
      }
    }
  }

  void read_smoothing_group() {
    const std::string word = fold_case(in_.arguments().next());
    const std::optional<int64_t> number = word == "off" ? 0 : word == "on" ? 1 : to_index(word);
    if (!number) return in_.skip();
    smoothing_ = static_cast<uint32_t>(*number);
  }

  void add_group(std::string name) {
    group_ = file_.groups.size();
    file_.groups.push_back({std::move(name)});
    check_limit(file_.groups.size(), most_groups, "objects and groups");
  }

  /// An object that is named again goes on.
  void begin_object(const std::string& name) {
    if (name.empty()) return;
    const auto [entry, is_new] = objects_.try_emplace(name, file_.groups.size());
    if (is_new) add_group(name);
    group_ = entry->second;
  }

  /// A group that is named again after another is a new one.
  void begin_group(const std::string& name) {
    if (name == active_group_) return;
    active_group_ = name;
    add_group(name);
  }

  void use_material(const std::string& name) {
    material_ = none;
    if (name.empty()) return;
    const auto [entry, is_new] = materials_.try_emplace(name, file_.materials.size());
    if (is_new) file_.materials.push_back(name);
    check_limit(file_.materials.size(), most_materials, "materials");
    material_ = entry->second;
  }

  void read_libraries() {
    for (std::string& name : in_.arguments().file_names(".mtl")) {
      if (std::ranges::count(file_.libraries, name) == 0)
        file_.libraries.push_back(std::move(name));
      check_limit(file_.libraries.size(), most_libraries, "material libraries");
    }
  }

  Statements in_;
  Import& import_;
  ObjFile file_;
  VertexColors colors_;
  size_t group_ = 0;
  std::string active_group_;
  uint32_t material_ = none;
  uint32_t smoothing_ = 0;
  std::map<std::string, size_t> objects_;
  std::map<std::string, uint32_t> materials_;
  /// The lines of those that are not finite. Scanners write such vertices, and use them in no face.
  std::map<uint32_t, size_t> wild_vertices_;
  std::array<bool, 3> lacks_{};
};

}  // namespace

ObjFile read_obj(ByteView bytes, Import& import) { return Parser(bytes, import).parse(); }

}  // namespace kiln::obj
