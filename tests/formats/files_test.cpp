#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/files/file_reader.hpp"
#include "kiln/formats/files/output_set.hpp"
#include "kiln/formats/text/text_file.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;
using Names = std::vector<std::string>;

}  // namespace

TEST_CASE("files: a reader records what it served and what it missed") {
  const Sandbox box;
  box.write("a", "same");
  box.write("Maps/E1.LIT", "same");
  box.write("b", "other");
  FileReader files(disk());
  files.read(box / "a");
  files.read(box / "a");
  CHECK(files.read_if_present(box / "maps/e1.lit").has_value());
  CHECK_FALSE(files.read_if_present(box / "c").has_value());
  files.read(box / "b");
  const ReadRecord& record = files.record();
  REQUIRE(record.files.size() == 3);
  CHECK(record.files[1].path == box / "Maps/E1.LIT");
  CHECK(record.files[0].hash == record.files[1].hash);
  CHECK(record.files[0].hash != record.files[2].hash);
  CHECK(record.misses == std::vector{box / "maps/e1.lit", box / "c"});
  CHECK(contains(error_of([&] { files.read(box / "A"); }), "did you mean"));
}

TEST_CASE("files: a name is found whether its accents are joined to their letters or not") {
  const Sandbox box;
  box.write("caf\u00e9/e\u0301te\u0301", "");
  box.write("latin-\xe9", "");
  CHECK(disk().find_any_case(box / "CAFE\u0301/\u00e9t\u00e9") ==
        box / "caf\u00e9/e\u0301te\u0301");
  CHECK(disk().find_any_case(box / "LATIN-\xe9") == box / "latin-\xe9");
  CHECK_FALSE(disk().find_any_case(box / "cafe").has_value());
}

TEST_CASE("files: outputs that are not committed leave nothing behind") {
  const Sandbox box;
  {
    OutputSet outputs;
    outputs.write(box / "new/folder/a", bytes_of("a"sv));
    CHECK_FALSE(fs::exists(box / "new"));
  }
  CHECK(fs::is_empty(box / ""));
}

TEST_CASE("files: a commit that fails halfway puts everything back") {
  const Sandbox box;
  box.write("old", "old");
  {
    OutputSet outputs;
    for (const char* name : {"old", "new", "blocked/last"})
      outputs.write(box / name, bytes_of("fresh"sv));
    box.write("blocked", "a file where a folder is needed");
    CHECK(contains(error_of([&] { outputs.commit(); }), "blocked/last"));
  }
  CHECK(box.files() == Names{"blocked", "old"});
  CHECK(box.text("old") == "old");
}

TEST_CASE("files: an identical output is left untouched and a link is written through") {
  const Sandbox box;
  box.write("a", "one");
  const auto long_ago = fs::last_write_time(box / "a") - std::chrono::hours(9);
  fs::last_write_time(box / "a", long_ago);
  box.write("a", "one");
  CHECK((fs::last_write_time(box / "a") == long_ago));
  fs::create_symlink("a", box / "link");
  box.write("link", "two");
  CHECK(box.text("a") == "two");
  CHECK(fs::is_symlink(box / "link"));
  CHECK(box.files() == Names{"a", "link"});
}

TEST_CASE("files: text is read in the encodings that editors save") {
  for (const std::string_view saved :
       {"é\n"sv, "\xEF\xBB\xBFé\r\n"sv, "\xE9\r"sv, "\xFF\xFE\xE9\0\n\0"sv, "\xFE\xFF\0\xE9\0\n"sv,
        "\xE9\0\r\0\n\0"sv}) {
    CHECK(decode_text(bytes_of(saved)) == "é\n");
  }
}

TEST_CASE("json: errors say where and what") {
  CHECK(contains(error_of([] { Json::parse("{\n\"a\" 1}"); }), "line 2"));
  CHECK(contains(error_of([] { Json::parse(R"({"a": 1, "a": 2})"); }), "'a' stands twice"));
  CHECK(error_of([] { Json::parse(std::string(100000, '[')); }).starts_with("limit"));
  CHECK(contains(error_of([] { Json("x").number(); }), "expected a number, but found \"x\""));
}

TEST_CASE("json: a whole number may have a point") {
  CHECK(Json::parse("3.0").integer() == 3);
  for (const char* text : {"3.5", "1e300"}) {
    CHECK(contains(error_of([&] { Json::parse(text).integer(); }), "expected a whole number"));
  }
}

TEST_CASE("json: floats print short and broken names stay valid text") {
  CHECK(Json(Json::Array{0.1F, "a\xFF\""}).dump() == "[0.1,\"a\xEF\xBF\xBD\\\"\"]");
}

}  // namespace kiln::test
