#include "kiln/formats/materials/key_values.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/materials/material.hpp"

namespace kiln::materials {
namespace {

constexpr int deepest_patch = 10;
constexpr size_t npos = std::string_view::npos;

struct Word {
  enum class Kind { text, open, close, condition, end };
  Kind kind = Kind::end;
  std::string_view text;
};

/// Line ends mean nothing here, except to end a comment, which starts only where a word could.
class Words {
 public:
  explicit Words(std::string_view text) : rest_(text) {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    next_ = read();
  }

  bool is_at(Word::Kind kind) const { return next_.kind == kind; }
  std::string_view take() { return std::exchange(next_, read()).text; }

 private:
  std::string_view cut(size_t length) {
    const std::string_view front = rest_.substr(0, length);
    rest_.remove_prefix(front.size());
    return front;
  }

  void skip_gaps() {
    while (!rest_.empty()) {
      if (rest_.starts_with("//")) {
        cut(rest_.find_first_of("\r\n"));
      } else if (rest_.starts_with("/*")) {
        cut(std::min(rest_.find("*/", 2), rest_.size()) + 2);
      } else if (static_cast<unsigned char>(rest_[0]) <= ' ') {
        cut(1);
      } else {
        return;
      }
    }
  }

  Word read() {
    skip_gaps();
    if (rest_.empty()) return {};
    if (rest_[0] == '{') return {Word::Kind::open, cut(1)};
    if (rest_[0] == '}') return {Word::Kind::close, cut(1)};
    if (rest_[0] == '"') {
      cut(1);
      const std::string_view text = cut(rest_.find('"'));
      cut(1);
      return {Word::Kind::text, text};
    }
    if (rest_[0] == '[') {  // A condition or a vector, either of which may hold spaces.
      const size_t end = std::min(rest_.find_first_of("]\"{}\r\n"), rest_.size());
      const std::string_view text = cut(end + (rest_.substr(end).starts_with(']') ? 1 : 0));
      return {text.find('$') == npos ? Word::Kind::text : Word::Kind::condition, text};
    }
    const auto ends_word = [](unsigned char letter) {
      return letter <= ' ' || letter == '"' || letter == '{' || letter == '}';
    };
    return {Word::Kind::text, cut(std::ranges::find_if(rest_, ends_word) - rest_.begin())};
  }

  std::string_view rest_;
  Word next_;
};

/// Such as [!$X360] or [$WIN32 && !$OSX || $PS3].
bool platform_holds(std::string_view condition) {
  std::string terms = fold_case(condition);
  std::erase_if(terms,
                [](char letter) { return std::string_view("[]()$ \t").find(letter) != npos; });
  const auto term_holds = [](std::string_view term) {
    const bool is_negated = term.starts_with('!');
    term.remove_prefix(is_negated ? 1 : 0);
    return term.empty() || is_one_of(term, "win32", "win64", "windows") != is_negated;
  };
  return std::ranges::any_of(split(terms, '|'), [&](std::string_view all) {
    return !all.empty() && std::ranges::all_of(split(all, '&'), term_holds);
  });
}

/// What stands before the '?' of a key.
bool setting_holds(std::string_view setting) {
  const bool is_negated = setting.starts_with('!');
  setting.remove_prefix(is_negated ? 1 : 0);
  return (is_one_of(setting, "hdr", "srgb", "srgb_pc") || setting.starts_with("gpu>=")) !=
         is_negated;
}

/// Of the blocks within the shader's, proxies and fallbacks for old hardware are passed over.
bool block_applies(std::string_view name) {
  return setting_holds(name) || name.starts_with(">=dx") || name.starts_with(">dx") ||
         name == "dx9" || name.ends_with("_dx9") || name.ends_with("_dx90") ||
         name.ends_with("_hdr");
}

struct Value {
  std::string text;
  int rank = 0;  ///< A block's key beats the shader's own, and one for HDR beats both.
  bool only_replaces = false;  ///< It is in a patch's `replace`.
};

struct File {
  std::string shader;
  std::map<std::string, Value> values;

  /// The first of two keys wins, unless the second has a setting before it.
  void set(std::string_view key, Value value) {
    const size_t mark = key.find('?');
    if (mark != npos && !setting_holds(key.substr(0, mark))) return;
    constexpr int setting_rank = 3;
    if (mark != npos) value.rank = setting_rank;
    const auto [entry, is_new] = values.try_emplace(std::string(key.substr(mark + 1)), value);
    if (!is_new && (mark != npos || value.rank > entry->second.rank)) entry->second = value;
  }
};

/// Like the engine, it forgives a missing last brace.
File parse(std::string_view text) {
  using Kind = Word::Kind;
  struct Block {
    bool applies = true;
    int rank = 0;
    bool only_replaces = false;
  };
  Words words(text);
  const auto condition_holds = [&] {
    return !words.is_at(Kind::condition) || platform_holds(words.take());
  };
  File file{fold_case(words.take())};
  const bool is_for_a_pc = condition_holds();
  if (!words.is_at(Kind::open)) {
    fail(ErrorKind::invalid, "it does not start with a shader's name and a '{{'");
  }
  words.take();
  std::vector<Block> blocks{{is_for_a_pc}};
  while (!blocks.empty() && !words.is_at(Kind::end)) {
    if (words.is_at(Kind::close)) {
      words.take();
      blocks.pop_back();
      continue;
    }
    const Block block = blocks.back();
    const std::string key = words.is_at(Kind::open) ? "" : fold_case(words.take());
    const bool holds = condition_holds() && block.applies;
    if (words.is_at(Kind::open)) {
      words.take();
      const bool patches = is_one_of(key, "insert", "replace");
      blocks.push_back({holds && (patches || block_applies(key)), key.find("hdr") == npos ? 1 : 2,
                        block.only_replaces || key == "replace"});
    } else if (words.is_at(Kind::text)) {
      Value value{std::string(words.take()), block.rank, block.only_replaces};
      if (condition_holds() && holds) file.set(key, std::move(value));
    }
  }
  return file;
}

}  // namespace

std::string Vmt::value(std::string_view key) const {
  const auto entry = values.find(key);
  return entry == values.end() ? "" : entry->second;
}

bool Vmt::is_on(std::string_view key) const { return to_number(value(key)) != 0; }

Vmt parse_vmt(std::string_view text, const ReadInclude& read_include) {
  std::vector<File> chain{parse(text)};
  while (chain.back().shader == "patch") {
    if (std::ssize(chain) > deepest_patch) {
      fail(ErrorKind::invalid, "its patches include each other, or lie over {} deep",
           deepest_patch);
    }
    const std::string name = tidy_name(chain.back().values["include"].text);
    chain.back().values.erase("include");
    const std::optional<std::string> base = read_include(name);
    if (!base) fail(ErrorKind::invalid, "it patches '{}', which is missing", name);
    chain.push_back(concerning(name, [&] { return parse(*base); }));
  }
  Vmt vmt{chain.back().shader};
  for (; !chain.empty(); chain.pop_back()) {
    for (auto& [key, value] : chain.back().values) {
      if (!value.only_replaces || vmt.values.contains(key)) vmt.values[key] = std::move(value.text);
    }
  }
  return vmt;
}

}  // namespace kiln::materials
