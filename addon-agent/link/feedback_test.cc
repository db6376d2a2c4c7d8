#include "addon-agent/link/feedback.h"

#include <gtest/gtest.h>

#include "base/yaml.h"

namespace berth::addon_agent {
namespace {

Json Yaml(const std::string& text) { return ParseYaml(text).value(); }

TEST(Feedback, WellKnownValuesHaveOcmsNamesAndTypes) {
  const Json rules = Yaml("[{type: WellKnownStatus}, {type: WellKnownStatus}]");
  const Json job = Yaml(R"({apiVersion: batch/v1, kind: Job,
      status: {succeeded: 2, conditions: [{type: Complete, status: "True"}]}})");
  EXPECT_EQ(ReadFeedback(rules, job).values.Dump(), Yaml(R"(
      - {name: JobComplete, fieldValue: {type: String, string: "True"}}
      - {name: JobSucceeded, fieldValue: {type: Integer, integer: 2}})")
                                                        .Dump());
  const Json set = Yaml("{apiVersion: apps/v1, kind: DaemonSet, status: {numberReady: 0}}");
  EXPECT_EQ(ReadFeedback(rules, set).values.Dump(),
            Yaml("[{name: NumberReady, fieldValue: {type: Integer, integer: 0}}]").Dump());
}

TEST(Feedback, OneBadPathCostsOnlyItsOwnValue) {
  Json live = Yaml("{apiVersion: v1, list: [1, 2]}");
  live.At("big").Push(std::string(2000, 'x'));
  const Feedback feedback = ReadFeedback(Yaml(R"([{type: JSONPaths, jsonPaths: [
      {name: big, path: .big}, {name: old, path: .list, version: v0}, {name: all, path: ".list[*]"}]}])"),
                                         live);
  EXPECT_EQ(Message(feedback.problem), "big: is over 1024 bytes of JSON");
  EXPECT_EQ(feedback.values.Dump(),
            Yaml("[{name: all, fieldValue: {type: JsonRaw, jsonRaw: '[1,2]'}}]").Dump());
}

TEST(Conditions, EveryRuleOfATypeMustHold) {
  const Json failed = Yaml(
      R"({apiVersion: batch/v1, kind: Job, status: {conditions: [{type: Failed, status: "True"}]}})");
  Json rules = Yaml("[{type: WellKnownConditions, condition: Complete}]");
  EXPECT_EQ(JudgeConditions(rules, failed).at(0).status, true);
  rules.Push(Yaml("{type: CEL, condition: Complete}"));
  ASSERT_EQ(JudgeConditions(rules, failed).size(), 1);
  EXPECT_EQ(JudgeConditions(rules, failed)[0].status, false);
}

}  // namespace
}  // namespace berth::addon_agent
