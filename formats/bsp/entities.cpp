#include "kiln/formats/bsp/entities.hpp"

#include <glm/trigonometric.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/text/encodings.hpp"

namespace kiln::bsp {
namespace {

/// Engines stop at a few ten thousand entities.
constexpr size_t max_entities = 1 << 18;
constexpr size_t max_keys = 1 << 20;

bool is_space(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

/// Keys are ASCII, and are looked up too often to be folded into copies.
bool is_same_key(std::string_view a, std::string_view b) {
  const auto lower = [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  };
  return std::ranges::equal(a, b, {}, lower, lower);
}

/// Takes the word that `text` starts with. A quoted one has no escapes, and may span lines.
std::string_view take_word(std::string_view& text) {
  const bool is_quoted = text.starts_with('"');
  if (is_quoted) text.remove_prefix(1);
  const std::string_view word =
      text.substr(0, is_quoted ? text.find('"') : text.find_first_of(" \t\r\n\"{}"));
  text.remove_prefix(std::min(word.size() + (is_quoted ? 1 : 0), text.size()));
  return word;
}

/// The cosine and sine, exact at right angles, so that a turned brush still meets its neighbours.
glm::dvec2 turn_by(float degrees) {
  const double angle = glm::radians(std::fmod(double{degrees}, 360));
  const glm::dvec2 turn(std::cos(angle), std::sin(angle));
  return std::fmod(degrees, 90.0F) == 0 ? glm::dvec2(std::round(turn.x), std::round(turn.y)) : turn;
}

}  // namespace

std::string_view Entity::value(std::string_view key) const {
  const auto last = std::find_if(keys.rbegin(), keys.rend(),
                                 [&](const auto& pair) { return is_same_key(pair.first, key); });
  return last == keys.rend() ? std::string_view() : last->second;
}

float Entity::number(std::string_view key, float fallback) const {
  return value(key).empty() ? fallback : vector(key).x;
}

glm::vec3 Entity::vector(std::string_view key) const {
  std::vector<float> numbers = parse_numbers(value(key));
  numbers.resize(3);
  return {numbers[0], numbers[1], numbers[2]};
}

std::string Entity::classname() const { return fold_case(value("classname")); }

bool Entity::has_flag(uint32_t bits) const {
  const std::string_view text = value("spawnflags");
  int64_t flags = 0;
  std::from_chars(text.data(), text.data() + text.size(), flags);
  return (flags & bits) != 0;
}

size_t Entity::brush_model() const {
  const std::string_view model = value("model");
  size_t index = 0;
  if (model.starts_with('*')) std::from_chars(model.data() + 1, model.data() + model.size(), index);
  return index;
}

std::vector<Entity> parse_entities(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  std::vector<Entity> entities;
  size_t key_count = 0;
  bool is_inside = false;
  bool awaits_value = false;
  while (!text.empty()) {
    if (text.starts_with("//")) {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    } else if (is_space(text[0])) {
      text.remove_prefix(1);
    } else if (text[0] == '{' || text[0] == '}') {
      is_inside = text[0] == '{';
      awaits_value = false;
      if (is_inside) entities.emplace_back();
      text.remove_prefix(1);
    } else if (const std::string_view word = take_word(text); is_inside) {
      auto& keys = entities.back().keys;
      if (awaits_value) {
        keys.back().second = decode_name(word);
      } else {
        keys.emplace_back(decode_name(word), "");
        ++key_count;
      }
      awaits_value = !awaits_value;
    }
    if (entities.size() > max_entities) fail(ErrorKind::limit, "it has over 2^18 entities");
    if (key_count > max_keys) fail(ErrorKind::limit, "its entities have over 2^20 keys");
  }
  if (entities.empty()) entities.emplace_back();
  return entities;
}

std::vector<float> parse_numbers(std::string_view text) {
  std::vector<float> numbers;
  while (numbers.size() < 4) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t+"), text.size()));
    float number = 0;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
    if (end == text.data()) break;
    text.remove_prefix(end - text.data());
    numbers.push_back(std::isfinite(number) ? number : 0);
  }
  return numbers;
}

std::vector<const Entity*> find_targets(std::span<const Entity> entities) {
  std::map<std::string, const Entity*> named{{"", nullptr}};
  for (const Entity& entity : entities) {
    named.try_emplace(fold_case(entity.value("targetname")), &entity);
  }
  std::vector<const Entity*> targets;
  targets.reserve(entities.size());
  for (const Entity& entity : entities) targets.push_back(named[fold_case(entity.value("target"))]);
  return targets;
}

glm::mat3 rotation_of(glm::vec3 angles) {
  const glm::dvec2 pitch = turn_by(angles.x);
  const glm::dvec2 yaw = turn_by(angles.y);
  const glm::dvec2 roll = turn_by(angles.z);
  return glm::dmat3(yaw.x, yaw.y, 0, -yaw.y, yaw.x, 0, 0, 0, 1) *
         glm::dmat3(pitch.x, 0, -pitch.y, 0, 1, 0, pitch.y, 0, pitch.x) *
         glm::dmat3(1, 0, 0, 0, roll.x, roll.y, 0, -roll.y, roll.x);
}

}  // namespace kiln::bsp
