#include "kiln/scene/join_clips.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kiln/scene/keys.hpp"

namespace kiln::scene {
namespace {

const Channel* counterpart(const Clip& clip, const Channel& channel) {
  const auto found = std::ranges::find_if(clip.channels, [&](const Channel& other) {
    return other.node == channel.node && other.property == channel.property;
  });
  return found != clip.channels.end() ? &*found : nullptr;
}

bool contradict(const Clip& a, const Clip& b) {
  return std::ranges::any_of(b.channels, [&](const Channel& channel) {
    const Channel* other = counterpart(a, channel);
    if (other == nullptr) return false;
    // A single key is a pose, and says nothing of a clip's length.
    const bool both_last = channel.times.size() > 1 && other->times.size() > 1;
    return (both_last && std::abs(channel.times.back() - other->times.back()) > 1e-3F) ||
           !move_alike(channel, *other);
  });
}

void add_as(std::vector<Clip>& all, Clip clip, const std::string& name) {
  clip.name = name;
  for (int copy = 2; std::ranges::count(all, clip.name, &Clip::name) > 0; ++copy) {
    clip.name = fmt::format("{} {}", name, copy);
  }
  all.push_back(std::move(clip));
}

}  // namespace

void join_clips(std::vector<Clip>& all, std::vector<Clip> more, std::string_view file) {
  std::vector<Clip> rivals;
  for (Clip& clip : more) {
    const auto same = std::ranges::find(all, clip.name, &Clip::name);
    if (same == all.end()) {
      all.push_back(std::move(clip));
    } else if (contradict(*same, clip)) {
      rivals.push_back(std::move(clip));
    } else {
      for (Channel& channel : clip.channels) {
        if (counterpart(*same, channel) == nullptr) same->channels.push_back(std::move(channel));
      }
    }
  }
  for (Clip& clip : rivals) {
    const std::string name =
        rivals.size() == 1 ? std::string(file) : fmt::format("{} {}", file, clip.name);
    add_as(all, std::move(clip), name);
  }
}

void add_clips(std::vector<Clip>& all, std::vector<Clip> more, std::string_view file) {
  const bool is_only = more.size() == 1;
  for (Clip& clip : more) {
    std::string name = is_only ? std::string(file) : clip.name;
    if (const auto same = std::ranges::find(all, name, &Clip::name); same != all.end()) {
      if (same->channels.size() == clip.channels.size() && !contradict(*same, clip) &&
          std::ranges::all_of(clip.channels,
                              [&](const Channel& each) { return counterpart(*same, each); })) {
        continue;
      }
      if (!is_only) name = fmt::format("{} {}", file, name);
    }
    add_as(all, std::move(clip), name);
  }
}

}  // namespace kiln::scene
