#include "addon-agent/link/json_path.h"

#include <gtest/gtest.h>

#include "base/yaml.h"

namespace berth::addon_agent {
namespace {

Json Yaml(const std::string& text) { return ParseYaml(text).value(); }

std::string Found(const std::string& path) {
  const Json object = Yaml(R"(
    labels: {a.io/b: x}
    list: [{type: A, size: 9, up: true}, {type: 'B)', size: 10}, {type: C}])");
  const Result<JsonPath> parsed = JsonPath::Parse(path);
  if (!parsed.ok()) return "error";
  std::string text;
  for (const Json* value : parsed->Find(object)) text += value->Text();
  return text;
}

TEST(JsonPath, FindsWhatKubectlFinds) {
  for (const auto& [path, found] : StringMap{{".labels.a\\.io/b", "x"},
                                             {"$.labels['a.io/b']", "x"},
                                             {".labels.*", "x"},
                                             {".list[0].type", "A"},
                                             {".list[-1].type", "C"},
                                             {".list[3].type", ""},
                                             {".list[-9223372036854775808].type", ""},
                                             {".list[1:].type", "B)C"},
                                             {".list[*].size", "910"},
                                             {".list[?(@.type==\"B)\")].size", "10"},
                                             {".list[?(@.type != 'A')].type", "B)C"},
                                             {".list[?(@.size>9)].type", "B)"},
                                             {".list[?(@.size<=9)].type", "A"},
                                             {".list[?(@.up==true)].type", "A"},
                                             {".list[?(@.size)].type", "AB)"},
                                             {".missing.deeper[0]", ""}}) {
    EXPECT_EQ(Found(path), found) << path;
  }
}

TEST(JsonPath, RefusesWhatItCannotFollow) {
  for (const char* path :
       {"", ".", "list", "..type", ".list[", ".list[x]", ".list[0,1]", ".list[1:2:3]",
        ".list[?(@.a==)]", ".list[?(@.a=='b]", ".list[] | select(.a)"}) {
    EXPECT_EQ(Found(path), "error") << path;
  }
}

TEST(JsonPath, CopiesByNameAndDropsWhatTheSourceLacks) {
  Json target = Yaml("{c: [{name: a, image: 1}, {name: b, image: 1}], m: {x/y: 1, z: 1}}");
  const Json source =
      Yaml("{c: [{name: injected, image: 7}, {name: b, image: 2}, {name: a}], m: {x/y: 3, z: 3}}");
  JsonPath::Parse(".c[*].image")->Copy(source, target);
  JsonPath::FromPointer("/m/x~1y")->Copy(source, target);
  EXPECT_EQ(target.Dump(), Yaml("{c: [{name: a}, {name: b, image: 2}], m: {x/y: 3, z: 1}}").Dump());
}

}  // namespace
}  // namespace berth::addon_agent
