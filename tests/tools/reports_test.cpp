#include "kiln/formats/text/edited_json.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

const std::string hostile = "z<img src=x onerror=\"alert('&')\">]]>é";

/// Its jobs are good, warned, failed and skipped, in this order.
void write_mixed_project(const Sandbox& box) {
  box.write("a\x01\xFF.tga", tile(1));
  box.write("b.tga", solid_image(4, 4, {}, {1, 0, 0, 0}));
  box.write(hostile + ".tga", "broken");
  box.write("kiln.json", manifest(R"({"tool": "texture", "inputs": "*.tga"},
                                     {"tool": "specular", "inputs": "{out}/z*", "output": "s/{stem}.png"})"));
}

}  // namespace

TEST_CASE("reports: an XML parser reads the JUnit file, with every name as it was") {
  const Sandbox box;
  write_mixed_project(box);
  CHECK(box.run("kiln build --junit out/junit.xml").status == 1);
  const auto ask = [&](std::string_view path) {
    return box
        .must_run(fmt::format("printf %s \"$(xmllint --xpath 'string({})' out/junit.xml)\"", path))
        .out;
  };
  CHECK(ask("/testsuites/@tests") == "4");
  CHECK(ask("/testsuites/@failures") == "1");
  CHECK(ask("//testsuite[@name=\"specular\"]/@skipped") == "1");
  CHECK(ask("//testcase[failure]/@name") == "baked/" + hostile + ".ktx2");
  CHECK(ask("//failure").starts_with(hostile + ".tga: "));
  CHECK(ask("//testcase[@classname=\"texture\"]/@name") == R"(baked/a\x01\xFF.ktx2)");
  CHECK(ask("//testcase[@classname=\"texture\"]/system-err").starts_with("b.tga: "));
}

TEST_CASE("reports: the page has failures first, names as text, and each job's picture") {
  const Sandbox box;
  write_mixed_project(box);
  CHECK(box.run("kiln build --report page.html").status == 1);
  const auto ask = [&](std::string_view path) {
    return box
        .must_run(
            fmt::format("printf %s \"$(xmllint --html --xpath 'string({})' page.html)\"", path))
        .out;
  };
  Names classes;
  for (int i = 1; i <= 4; ++i) classes.push_back(ask(fmt::format("(//article)[{}]/@class", i)));
  CHECK(classes == Names{"failed", "skipped warned", "baked warned", "baked"});
  CHECK(contains(ask("//h2"), hostile.substr(0, hostile.find("é"))));
  CHECK(ask("count(//img)") == "2");

  box.write("picture", ask("(//article)[4]/img/@src"));
  box.must_run("cut -d, -f2 picture | base64 -d >picture.webp");
  const std::vector<int> shown = texel_of(box.image("picture.webp"), 4, 4);
  const std::vector<int> expected = texel_of(tile(1), 0, 0);
  for (size_t c = 0; c < 3; ++c) CHECK(std::abs(shown[c] - expected[c]) <= 6);

  // Asking for the page rebakes nothing, and cached jobs keep their pictures.
  CHECK(baked(box.run("kiln build --report page.html --json")).empty());
  CHECK(ask("count(//article[@class=\"cached\"]/img)") == "1");
  CHECK(box.run("kiln build --report baked/b.ktx2").status == 2);
}

TEST_CASE("reports: the schema takes the manifests that Kiln takes, and finds their mistakes") {
  const Sandbox box;
  box.must_run("kiln build --schema >schema.json");
  const auto is_valid = [&](const Path& file) {
    return box.run(fmt::format("/usr/bin/python3 -m jsonschema -i '{}' schema.json", file.string()))
               .status == 0;
  };
  box.write("demo.json",
            parse_edited_json(box.bytes(source_dir() / "testdata/demo/kiln.json")).dump());
  CHECK(is_valid("demo.json"));
  const std::vector<std::pair<std::string, bool>> cases{
      {R"({"tool": "specular", "inputs": "*", "options": {"rule": "a=1", "gloss": null, "to": "dds"}})",
       true},
      {R"({"tool": "fog", "options": {"size": 16}})", true},
      {R"({"tool": "texture"})", false},
      {R"({"tool": "texture", "inputs": [], "options": {"gloss": 1}})", false},
      {R"({"tool": "specular", "inputs": [], "options": {"gloss": 2}})", false},
      {R"({"tool": "texture", "inputs": [], "options": {"format": "bc9"}})", false},
      {R"({"tool": "recolor", "inputs": [], "options": {"zone": [{"mask": "m", "hew": 1}]}})",
       false}};
  for (const auto& each : cases) {
    CAPTURE(each.first);
    box.write("kiln.json", manifest(each.first));
    CHECK(is_valid("kiln.json") == each.second);
    CHECK(box.run("kiln build --dry-run").status == (each.second ? 0 : 2));
  }
}

}  // namespace kiln::test
