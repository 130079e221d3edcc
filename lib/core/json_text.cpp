#include <nlohmann/json.hpp>

#include <algorithm>
#include <span>

#include "kiln/core/error.hpp"
#include "kiln/core/json_parser.hpp"

namespace kiln {
namespace {

using Native = nlohmann::json;

constexpr size_t max_depth = 64;

/// Builds a value from the library's events. Its own document would take longer to build than the
/// text takes to read.
class Reader : public nlohmann::json_sax<Native> {
 public:
  Json take() && { return std::move(values_.front().second); }

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(int64_t value) override { return add(value); }
  bool number_unsigned(uint64_t value) override {
    return value > INT64_MAX ? add(static_cast<double>(value)) : add(value);
  }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(value); }
  bool binary(Native::binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return open(); }
  bool start_array(size_t /*size*/) override { return open(); }

  bool key(std::string& name) override {
    key_ = name;
    return true;
  }

  bool end_object() override {
    const auto first = values_.begin() + starts_.back();
    Json::Object members(std::make_move_iterator(first), std::make_move_iterator(values_.end()));
    refuse_repeated_keys(members);
    return close(std::move(members));
  }

  bool end_array() override {
    Json::Array items;
    items.reserve(values_.size() - starts_.back());
    for (auto& [key, item] : std::span(values_).subspan(starts_.back())) {
      items.push_back(std::move(item));
    }
    return close(std::move(items));
  }

  bool parse_error(size_t /*at*/, const std::string& /*token*/,
                   const Native::exception& error) override {
    const std::string_view message = error.what();
    fail(ErrorKind::invalid, "{}", message.substr(message.find("] ") + 2));  // Without its code.
  }

 private:
  bool add(Json value) {
    if (starts_.size() > max_depth) {
      fail(ErrorKind::limit, "the JSON nests more than {} deep", max_depth);
    }
    values_.emplace_back(std::move(key_), std::move(value));
    key_.clear();
    return true;
  }

  bool open() {
    add({});
    starts_.push_back(std::ssize(values_));
    return true;
  }

  bool close(Json whole) {
    values_.erase(values_.begin() + starts_.back(), values_.end());
    starts_.pop_back();
    values_.back().second = std::move(whole);
    return true;
  }

  void refuse_repeated_keys(const Json::Object& members) {
    keys_.clear();
    for (const auto& [key, member] : members) keys_.emplace_back(key.size(), key);
    std::ranges::sort(keys_);
    if (const auto twice = std::ranges::adjacent_find(keys_); twice != keys_.end()) {
      fail(ErrorKind::invalid, "the key '{}' stands twice in one object", twice->second);
    }
  }

  /// The members and items so far of all that is open, each list after the value that it will be.
  Json::Object values_;
  std::vector<ptrdiff_t> starts_;
  std::string key_;
  std::vector<std::pair<size_t, std::string_view>> keys_;
};

/// Lays out arrays and objects as the library does, which spells all but the plainest values.
class Printer {
 public:
  explicit Printer(int indent) : indent_(indent) {}

  std::string take() && { return std::move(text_); }

  void print(const Json& json, int depth) {
    if (json.is_object()) {
      print_list("{}", json.object(), depth, [&](const auto& member) {
        print(member.first);
        text_ += indent_ < 0 ? ":" : ": ";
        print(member.second, depth + 1);
      });
    } else if (json.is_array()) {
      print_list("[]", json.array(), depth, [&](const Json& item) { print(item, depth + 1); });
    } else if (json.is_string()) {
      print(json.string());
    } else if (json.is_integer()) {
      const fmt::format_int digits(json.integer());
      text_.append(digits.data(), digits.size());
    } else if (json.is_number()) {
      text_ += Native(json.number()).dump();
    } else {
      text_ += (json.is_bool() ? Native(json.boolean()) : Native()).dump();
    }
  }

 private:
  void print(const std::string& text) {
    const auto is_plain = [](uint8_t c) { return c >= ' ' && c < 0x7F && c != '"' && c != '\\'; };
    if (std::ranges::all_of(text, is_plain)) {
      ((text_ += '"') += text) += '"';
    } else {
      text_ += Native(text).dump(-1, ' ', false, Native::error_handler_t::replace);
    }
  }

  void print_list(std::string_view brackets, const auto& list, int depth, const auto& print_one) {
    text_ += brackets[0];
    for (const auto& each : list) {
      if (&each != list.data()) text_ += ',';
      new_line(depth + 1);
      print_one(each);
    }
    if (!list.empty()) new_line(depth);
    text_ += brackets[1];
  }

  void new_line(int depth) {
    if (indent_ >= 0) (text_ += '\n').append(static_cast<size_t>(depth) * indent_, ' ');
  }

  int indent_;
  std::string text_;
};

}  // namespace

Json Json::parse(std::string_view text) { return parse_json(text, JsonComments::refused); }

Json parse_json(std::string_view text, JsonComments comments) {
  Reader reader;
  Native::sax_parse(text, &reader, Native::input_format_t::json, true,
                    comments == JsonComments::skipped);
  return std::move(reader).take();
}

std::string Json::dump(int indent) const {
  Printer printer(indent);
  printer.print(*this, 0);
  return std::move(printer).take();
}

}  // namespace kiln
