#include <set>

#include "kiln/formats/text/edited_json.hpp"
#include "kiln/formats/text/encodings.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {

using namespace std::string_view_literals;

TEST_CASE("json: in an edited file comments and trailing commas are forgiven, but not in strings") {
  const Json json = parse_edited_json(bytes_of(R"({"a": [1, 2, /* , */], // it's "here",]
    "b": "x,] // \" /*,}", "c": "dir\wall\\x\u00e9",})"sv));
  CHECK(json.dump() == R"({"a":[1,2],"b":"x,] // \" /*,}","c":"dir\\wall\\xé"})");
}

TEST_CASE("json: only an edited file may stray from the standard") {
  for (const std::string_view text : {R"(["é\\w",])"sv, R"(["é\\w"] // Why)"sv, R"(["é\w"])"sv,
                                      "[\"\xE9\\\\w\"]"sv, "[\0\"\0\xE9\0\\\0w\0\"\0]\0"sv}) {
    CHECK(parse_edited_json(bytes_of(text)).dump() == R"(["é\\w"])");
    CHECK(error_of([&] { Json::parse(text); }).starts_with("invalid"));
  }
}

TEST_CASE("names: UTF-8 stays, and other bytes are read in a code page") {
  for (const bool from_dos : {false, true}) CHECK(decode_name("é/стена", from_dos) == "é/стена");
  CHECK(decode_name("\x80 caf\xE9") == "€ café");
  CHECK(decode_name("caf\x82 \xE1\xB0\xFE", true) == "café ß░■");
  CHECK(decode_name("gr\x81n \x84") == "grün ä");  // Windows-1252 has no 0x81.
}

TEST_CASE("names: every byte gives a letter") {
  for (const bool from_dos : {false, true}) {
    std::set<std::string> names;
    for (int byte = 0; byte < 256; ++byte) {
      const std::string name = decode_name(std::string{'a', static_cast<char>(byte)}, from_dos);
      CHECK(Json::parse(Json(name).dump()).string() == name);  // It is valid UTF-8.
      names.insert(name);
    }
    // The five gaps of Windows-1252 are filled with letters that it has elsewhere.
    CHECK(names.size() == (from_dos ? 256 : 251));
  }
}

}  // namespace kiln::test
