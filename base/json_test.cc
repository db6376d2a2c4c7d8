#include "base/json.h"

#include <gtest/gtest.h>

namespace berth {
namespace {

TEST(Json, KeepsNumbersAsWritten) {
  const Json json = *Json::Parse(R"({"big":9223372036854775807,"fine":0.1000000000000000055})");
  EXPECT_EQ(json["big"].Integer(), INT64_MAX);
  EXPECT_EQ(json.Dump(), R"({"big":9223372036854775807,"fine":0.1000000000000000055})");
}

TEST(Json, NeverConvertsAnExtremeExponent) {
  const std::string number = "0.00000000001e-2147483639";
  EXPECT_EQ(Json::Parse("[" + number + "]")->Items()[0].Text(), number);
}

TEST(Json, EqualityAndTextIgnoreKeyOrder) {
  const Json a{{"x", 1}, {"y", {{"z", "\"quoted\"\n"}}}};
  const Json b = *Json::Parse(R"({"y":{"z":"\"quoted\"\n"},"x":1})");
  EXPECT_EQ(a, b);
  EXPECT_EQ(a.Dump(), b.Dump());
  EXPECT_NE(Json({{"x", 1}}), Json({{"x", "1"}}));
  EXPECT_NE(Json({{"x", Json()}}), Json({{"y", Json()}}));
}

TEST(Json, SkipsManagedFieldsOnlyUnderMetadata) {
  const auto json = Json::Parse(
      R"({"metadata":{"managedFields":[{"a":[1]}],"name":"n"},"spec":{"managedFields":[2]}})",
      Json::Origin::kServer);
  EXPECT_EQ(json->Dump(), R"({"metadata":{"name":"n"},"spec":{"managedFields":[2]}})");
}

TEST(Json, OneOverlyDeepObjectHidesNoOtherInAServersList) {
  const auto list = Json::Parse("[" + std::string(5000, '[') + std::string(5000, ']') + ",7]",
                                Json::Origin::kServer);
  EXPECT_NE(list->Items()[0].Dump().find(Json::kTooDeep), std::string::npos);
  EXPECT_EQ(list->Items()[1].Integer(), 7);
}

TEST(Json, RefusesBrokenAndOverlyDeepText) {
  for (const char* text : {"", "{", "[1,]", "{} x"}) EXPECT_FALSE(Json::Parse(text).ok()) << text;
  EXPECT_EQ(Message(Json::Parse(std::string(100'000, '[')).status()),
            "JSON nested deeper than 200 levels");
}

}  // namespace
}  // namespace berth
