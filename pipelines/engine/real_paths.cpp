#include "kiln/pipelines/engine/real_paths.hpp"

#include "kiln/formats/os/path_text.hpp"

namespace kiln {

RealPaths::Folder& RealPaths::folder_of(const Path& path) {
  const auto [folder, is_new] = folders_.try_emplace(std::string(folder_part(path.native())));
  if (is_new) folder->second.real = source_.real(path.parent_path()) / "";
  return folder->second;
}

std::string RealPaths::of(const Path& path) {
  return folder_of(path).real + std::string(name_part(path.native()));
}

std::string RealPaths::through_link(const Path& path) {
  constexpr int worth_a_listing = 8;
  Folder& folder = folder_of(path);
  const std::string name(name_part(path.native()));
  if (++folder.questions == worth_a_listing) {
    for (std::string& link : source_.links_in(path.parent_path()))
      folder.links.insert(std::move(link));
  }
  const bool is_link =
      folder.questions < worth_a_listing ? source_.is_link(path) : folder.links.contains(name);
  return is_link || name == "." || name == ".." ? source_.real(path).native() : folder.real + name;
}

}  // namespace kiln
