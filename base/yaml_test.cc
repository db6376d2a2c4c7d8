#include "base/yaml.h"

#include <gmock/gmock.h>

namespace berth {
namespace {

using testing::HasSubstr;

TEST(Yaml, ReadsFilesAsPeopleSaveThem) {
  for (const char* text : {"a: 1\nb: [x]\n", "\xEF\xBB\xBF# note\r\na: 1\r\nb:\r\n- x\r\n",
                           "---\n---\na: 1 # one\nb: ['x']\n---\n",
                           "{\n\t\"a\": 1,\n\t\"b\": [\"x\"]\n}", "<<: {a: 2, b: [x]}\na: 1\n"}) {
    EXPECT_EQ(ParseYaml(text).value_or("failed").Dump(), R"({"a":1,"b":["x"]})") << text;
  }
}

TEST(Yaml, EveryKindOfLineEndIsOneLineEnd) {
  for (const char* text :
       {"# note\ra: |\r  x\r  y\rb: 1\r", "# note\r\na: |\r\n  x\r\n  y\r\nb: 1\r\n",
        "# note\ra: |\r\n  x\r  y\nb: 1\n"}) {
    EXPECT_EQ(ParseYaml(text).value_or("failed").Dump(), R"({"a":"x\ny\n","b":1})") << text;
  }
  EXPECT_EQ(Message(ParseYaml("a: 1\ra: 2\r").status()), "line 2: \"a\" is given twice");
}

TEST(Yaml, AScalarKeepsItsSpelling) {
  const Json json = *ParseYaml("{name: no, id: 007, size: 1e3}");
  EXPECT_EQ(json["name"].Text(), "no");
  EXPECT_EQ(json["id"].Text(), "007");
  EXPECT_EQ(json["size"].Text(), "1e3");
}

TEST(Yaml, TextStaysTextWhenWritten) {
  const Json json{{"list", Json::Array({"true", "1e3", "a: b\n- c", "", true, 5, Json::Object()})}};
  EXPECT_EQ(*ParseYaml(ToYaml(json)), json);
}

TEST(Yaml, NamesWhatIsWrong) {
  EXPECT_THAT(Message(ParseYaml("a: 1\nb: [\n").status()), HasSubstr("line 3"));
  EXPECT_EQ(Message(ParseYaml("a: 1\na: 2\n").status()), "line 2: \"a\" is given twice");
  EXPECT_THAT(Message(ParseYaml("a:\n\tb: 1\n\tc: 2").status()), HasSubstr("tabs"));
  EXPECT_THAT(Message(ParseYaml("&a [*a]").status()), HasSubstr("nested deeper"));
}

TEST(Yaml, RefusesAnAliasBomb) {
  std::string text = "k0: &k0 [x]\n";
  for (int i = 1; i < 40; ++i) text += fmt::format("k{0}: &k{0} [*k{1}, *k{1}]\n", i, i - 1);
  EXPECT_THAT(Message(ParseYaml(text).status()), HasSubstr("aliases"));
}

}  // namespace
}  // namespace berth
