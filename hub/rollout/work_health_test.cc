#include "hub/rollout/work_health.h"

#include <gmock/gmock.h>

#include "base/yaml.h"

namespace berth::hub::rollout {
namespace {

// A work of one workload whose three pods all run the present version, but for `changes`.
Json WorkWith(const std::string& kind, const std::string& changes, const std::string& spec = "{}") {
  Json work = *ParseYaml(fmt::format(R"(
    metadata: {{generation: 2}}
    spec: {{workload: {{manifests: [
      {{apiVersion: apps/v1, kind: {0}, metadata: {{namespace: own, name: w}}, spec: {1}}}]}}}}
    status:
      conditions: [{{type: Applied, status: 'True', observedGeneration: 2}},
                   {{type: Available, status: 'True', observedGeneration: 2}}]
      resourceStatus: {{manifests: [{{resourceMeta: {{kind: {0}, namespace: own, name: w}}}}]}})",
                                     kind, spec));
  Json values = *ParseYaml(
      "{Generation: 5, Observed: 5, Wanted: 3, Running: 3, Updated: 3, Ready: 3, Available: 3}");
  const Json changed = *ParseYaml("{" + changes + "}");
  for (const auto& [name, value] : changed.Members()) values.At(name) = value;
  Json& reported = work.At("status").At("resourceStatus").At("manifests").Items()[0];
  for (const auto& [name, value] : values.Members()) {
    reported.At("statusFeedback")
        .At("values")
        .Push({{"name", "berth" + name}, {"fieldValue", {{"string", value}}}});
  }
  return work;
}

TEST(JudgeWork, ReadyOldPodsAreAvailableButNotRolledOut) {
  EXPECT_EQ(JudgeWork(WorkWith("Deployment", "")).stage, Stage::kSucceeded);
  for (const char* changes : {"Observed: 4", "Updated: 1", "Running: 4", "Available: 2"}) {
    const Health health = JudgeWork(WorkWith("Deployment", changes));
    EXPECT_EQ(health.available.status, true) << changes;
    EXPECT_EQ(health.stage, Stage::kProgressing) << changes;
  }
}

TEST(JudgeWork, ADeadlineCountsOnlyForThePresentGeneration) {
  const std::string late = "Progress: ProgressDeadlineExceeded";
  EXPECT_EQ(JudgeWork(WorkWith("Deployment", late)).stage, Stage::kFailed);
  EXPECT_EQ(JudgeWork(WorkWith("Deployment", late + ", Observed: 4")).stage, Stage::kProgressing);
  Json edited = WorkWith("Deployment", late);
  edited.At("metadata").At("generation") = 3;
  EXPECT_EQ(JudgeWork(edited).stage, Stage::kProgressing);
  EXPECT_EQ(JudgeWork(edited).available.status, true);
}

TEST(JudgeWork, ADeploymentNeedsOnePodAndADaemonSetAll) {
  EXPECT_EQ(JudgeWork(WorkWith("Deployment", "Ready: 1")).available.status, true);
  EXPECT_EQ(JudgeWork(WorkWith("Deployment", "Ready: 0, Wanted: 0")).available.status, true);
  EXPECT_EQ(JudgeWork(WorkWith("Deployment", "Ready: 0")).available.reason, "ProbeUnavailable");
  EXPECT_EQ(JudgeWork(WorkWith("DaemonSet", "Ready: 2")).available.message,
            "DaemonSet own/w has 2 of 3 pods ready");
  EXPECT_EQ(JudgeWork(WorkWith("DaemonSet", "Observed: 0, Wanted: 0")).available.reason,
            "NoProbeResult");
}

TEST(JudgeWork, DoesNotWaitForPodsThatNothingReplaces) {
  EXPECT_EQ(
      JudgeWork(WorkWith("DaemonSet", "Updated: 0", "{updateStrategy: {type: OnDelete}}")).stage,
      Stage::kSucceeded);
}

TEST(AddProbes, IsNotHiddenByAPatternAndKeepsItsRules) {
  Json spec = WorkWith("StatefulSet", "")["spec"];
  const Json pattern = *ParseYaml(R"({feedbackRules: [{type: JSONPaths}],
      resourceIdentifier: {group: apps, resource: statefulsets, namespace: '*', name: '*'}})");
  spec.At("manifestConfigs").Push(pattern);
  AddProbes(spec);
  const auto configs = spec["manifestConfigs"].Items();
  ASSERT_EQ(configs.size(), 2);
  EXPECT_EQ(configs[0]["resourceIdentifier"]["name"].Text(), "w");
  ASSERT_EQ(configs[0]["feedbackRules"].Items().size(), 2);
  EXPECT_EQ(configs[0]["feedbackRules"].Items()[0], pattern["feedbackRules"].Items()[0]);
  EXPECT_EQ(configs[1], pattern);
}

}  // namespace
}  // namespace berth::hub::rollout
