#include <gmock/gmock.h>

#include "api/accelerators.h"
#include "api/join_token.h"
#include "api/node.h"
#include "api/object.h"
#include "api/placement.h"
#include "api/pod.h"
#include "api/score.h"
#include "api/volcano.h"
#include "base/yaml.h"

namespace berth::api {
namespace {

using engine::Resources;
using testing::HasSubstr;

Json Y(const std::string& text) { return *ParseYaml(text); }

TEST(DecodePod, CountsAsTheKubeletDoes) {
  const engine::Pod pod = DecodePod(Y(R"(
    spec:
      overhead: {cpu: 100m}
      resources: {requests: {memory: 1Ki}}
      initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 0.5}}}]
      containers:
        - resources: {requests: {cpu: 1, ephemeral-storage: 1k}, limits: {cpu: 8, a.io/b: 2}})"));
  EXPECT_EQ(pod.shape.requests, (Resources{{"a.io/b", 2},
                                           {"cpu", 1600},
                                           {"ephemeral-storage", 1000},
                                           {"memory", 1024},
                                           {"pods", 1}}));
}

TEST(DecodePod, AResizeHoldsTheLargerSizeUnlessItIsInfeasible) {
  const auto cpu = [](int wanted, const char* reason) {
    Json pod = Y("status: {containerStatuses: [{name: c, resources: {requests: {cpu: 4}}}]}");
    pod.At("spec")
        .At("containers")
        .Push({{"name", "c"}, {"resources", {{"requests", {{"cpu", wanted}}}}}});
    pod.At("status").At("conditions").Push({{"type", "PodResizePending"}, {"reason", reason}});
    return DecodePod(pod).shape.requests["cpu"];
  };
  EXPECT_EQ(cpu(1, ""), 4000);
  EXPECT_EQ(cpu(9, "Deferred"), 9000);
  EXPECT_EQ(cpu(9, "Infeasible"), 4000);
}

TEST(DecodePod, TheNodeSelectorJoinsEveryTermAndAnEmptyTermMatchesNothing) {
  const auto selectors = DecodePod(Y(R"(
    spec:
      nodeSelector: {a: x}
      affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
        {matchExpressions: [{key: b, operator: Exists}]}, {}]}}})"))
                             .shape.selectors;
  EXPECT_TRUE(selectors.at(0).Matches({{"a", "x"}, {"b", ""}}));
  EXPECT_FALSE(selectors.at(0).Matches({{"b", ""}}));
  EXPECT_FALSE(selectors.at(1).Matches({{"a", "x"}}));
}

TEST(DecodePod, WhatCannotBeJudgedIsAnObstacle) {
  Status problem;
  EXPECT_THAT(DecodePod(Y("spec: {overhead: {memory: 1GB}}")).obstacle,
              HasSubstr("memory: \"1GB\" is not a quantity"));
  EXPECT_THAT(DecodePodGroup(Y("spec: {subGroupPolicy: [{name: a}]}"), problem).obstacle,
              HasSubstr("subGroupPolicy"));
}

TEST(DecodeNode, CordonedAndUnreadyNodesAreTainted) {
  const std::string ready = "status: {conditions: [{type: Ready, status: 'True'}]}\n";
  EXPECT_TRUE(DecodeNode(Y(ready)).usable);
  EXPECT_EQ(DecodeNode(Y(ready + "spec: {unschedulable: true}")).taints.at(0).ToString(),
            "node.kubernetes.io/unschedulable:NoSchedule");
  EXPECT_FALSE(DecodeNode(Y("status: {conditions: [{type: Ready, status: Unknown}]}")).usable);
}

TEST(DecodePlacement, WeightsFollowOcm) {
  const auto placement = DecodePlacement(Y(R"(
    spec:
      prioritizerPolicy:
        configurations:
          - {scoreCoordinate: {builtIn: Balance}, weight: 0}
          - {scoreCoordinate: {builtIn: Steady}, weight: 3}
          - &addon {scoreCoordinate: {type: AddOn, addOn: {resourceName: r, scoreName: s}}}
          - *addon)"));
  std::vector<int64_t> weights;
  for (const auto& prioritizer : placement->prioritizers) weights.push_back(prioritizer.weight);
  EXPECT_THAT(weights, testing::ElementsAre(3, 1, 1));
}

TEST(DecodePlacement, NamesTheFault) {
  const StringMap faults{
      {"prioritizerPolicy: {mode: exact}", "spec.prioritizerPolicy: mode \"exact\""},
      {"prioritizerPolicy: {configurations: [{scoreCoordinate: {builtIn: Stedy}}]}", "\"Stedy\""},
      {"decisionStrategy: {groupStrategy: {decisionGroups: [{groupName: a b}]}}", "groupName"},
      {"tolerations: [{value: x}]", "needs operator Exists"},
      {"predicates: [{requiredClusterSelector: {celSelector: {celExpressions: [x]}}}]",
       "celSelector"},
      {"predicates: [{requiredClusterSelector: {labelSelector: {matchExpressions: "
       "[{key: k, operator: In}]}}}]",
       "spec.predicates[0]: labelSelector: line 1: k In needs values"}};
  for (const auto& [spec, message] : faults) {
    EXPECT_THAT(Message(DecodePlacement(Y("spec: {" + spec + "}")).status()), HasSubstr(message));
  }
}

TEST(Score, SurvivesBeingStored) {
  const engine::ScoreReport report{{{"a", {5, INT64_MAX}}, {"b", {-100}}}, Time(100s)};
  const auto read = DecodeScoreReport({{"status", EncodeScoreReport({}, report, Time())}});
  EXPECT_EQ(read.scores, report.scores);
  EXPECT_EQ(read.valid_until, report.valid_until);
}

TEST(Conditions, TheTransitionTimeMovesOnlyWithTheStatus) {
  Json object;
  const auto set = [&](bool status, const char* message, Duration at) {
    object.At("status").At("conditions") =
        WithConditions(object, {{"A", status, "R", message}}, Time(at));
    return FindCondition(object, "A")["lastTransitionTime"].Text();
  };
  EXPECT_EQ(set(true, "one", 1s), "1970-01-01T00:00:01Z");
  EXPECT_EQ(set(true, "two", 2s), "1970-01-01T00:00:01Z");
  EXPECT_EQ(set(false, "two", 3s), "1970-01-01T00:00:03Z");
}

TEST(JoinToken, ReadsBackAndPinsOneAuthority) {
  const std::string text = JoinToken::Generate("ours").ToString();
  EXPECT_TRUE(JoinToken::Parse(text)->Pins("ours"));
  EXPECT_FALSE(JoinToken::Parse(text)->Pins("theirs"));
  EXPECT_FALSE(JoinToken::Parse(text.substr(0, text.size() - 1)).ok());
}

TEST(Accelerators, AFileAddsAndReplacesEntries) {
  const size_t built_in = ParseAccelerators("")->size();
  const auto catalog = ParseAccelerators(
      "accelerators: [{resource: a.io/npu, kind: tpu}, {resource: amd.com/gpu, kind: gpu}]");
  EXPECT_EQ(catalog->size(), built_in + 1);
  EXPECT_THAT(Message(ParseAccelerators("accelerators: [{resource: x, knd: gpu}]").status()),
              HasSubstr("accelerators[0]: line 1: unknown field \"knd\""));
}

}  // namespace
}  // namespace berth::api
