// From the text of files to an outcome, through the same decoders as a live scheduler.
#include "cli/simulation.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "api/read_fields.h"
#include "base/crypto.h"
#include "base/yaml.h"
#include "cli/reports.h"
#include "engine/config/configuration.h"

namespace berth::cli {
namespace {

using testing::HasSubstr;

constexpr const char* kNodes = R"(
- {kind: Node, metadata: {name: a, labels: {topology.kubernetes.io/zone: a}}, status: {capacity: {cpu: 4}}}
- {kind: Node, metadata: {name: b, labels: {topology.kubernetes.io/zone: b}}, status: {capacity: {cpu: 4}}}
)";

Result<std::vector<InputObject>> Read(const std::string& text) {
  const std::filesystem::path path = std::filesystem::temp_directory_path() / RandomHex(8);
  std::ofstream(path) << text;
  auto objects = ReadObjectFiles({path}, Time());
  std::filesystem::remove(path);
  return objects;
}

Simulation Prepare(const std::string& text) {
  return {engine::ParseProfile("{}", engine::BuiltInPlugins({})).value(),
          Read(text).value(),
          {},
          Time()};
}

// Each pod's node, or why it waits.
StringMap Outcome(const std::string& text, bool one_by_one = false) {
  Simulation simulation = Prepare(text);
  one_by_one ? simulation.RunOneByOne() : simulation.RunTogether();
  const Json outcome = OutcomeAsJson(simulation);
  StringMap results;
  for (const Json& binding : outcome["bindings"].Items())
    results[binding["pod"].Text()] = binding["node"].Text();
  for (const Json& pending : outcome["pending"].Items())
    results[pending["pod"].Text()] = pending["reason"].Text();
  return results;
}

std::string Pod(const std::string& name, const std::string& spec, const std::string& cpu = "1") {
  return fmt::format(
      "- {{kind: Pod, metadata: {{name: {}}}, spec: {{containers: [{{resources: {{requests: {{cpu: "
      "{}}}}}}}], {}}}}}\n",
      name, cpu, spec);
}

std::string PodUsing(const std::string& name, const std::string& claim) {
  return Pod(name, "volumes: [{name: v, persistentVolumeClaim: {claimName: " + claim + "}}]");
}

std::string Claim(const std::string& name, const std::string& spec,
                  const std::string& phase = "Pending") {
  return fmt::format(
      "- {{kind: PersistentVolumeClaim, metadata: {{name: {}}}, status: {{phase: {}}}, spec: "
      "{{resources: {{requests: {{storage: 5Gi}}}}, {}}}}}\n",
      name, phase, spec);
}

std::string LocalVolume(const std::string& name, const std::string& size, const std::string& node) {
  return fmt::format(
      "- {{kind: PersistentVolume, metadata: {{name: {}}}, spec: {{storageClassName: local, "
      "capacity: {{storage: {}}}, csi: {{driver: disk}}, nodeAffinity: {{required: "
      "{{nodeSelectorTerms: [{{matchFields: [{{key: metadata.name, operator: In, values: "
      "[{}]}}]}}]}}}}}}}}\n",
      name, size, node);
}

TEST(Volumes, ABoundVolumeDrawsItsPodByAffinityOrZone) {
  StringMap outcome = Outcome(
      kNodes + LocalVolume("disk", "5Gi", "b") + Claim("near", "volumeName: disk", "Bound") +
      "- {kind: PersistentVolume, metadata: {name: zonal, labels: "
      "{failure-domain.beta.kubernetes.io/zone: b__c}}}\n" +
      Claim("zoned", "volumeName: zonal", "Bound") + Claim("slow", "") + PodUsing("p", "near") +
      PodUsing("q", "zoned") + PodUsing("r", "slow") + PodUsing("s", "absent") +
      Pod("filler", "nodeName: a"));
  EXPECT_EQ(outcome["p"], "b");
  EXPECT_EQ(outcome["q"], "b");
  EXPECT_THAT(outcome["r"], HasSubstr("claim slow, which is not bound yet"));
  EXPECT_THAT(outcome["s"], HasSubstr("claim absent, which does not exist"));
}

TEST(Volumes, AFreeVolumeGoesToOneClaimAndItsSharersFollow) {
  std::string text = kNodes + LocalVolume("tiny", "1Gi", "a") + LocalVolume("roomy", "9Gi", "b") +
                     "- {kind: StorageClass, metadata: {name: local}, provisioner: "
                     "kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}\n";
  text += Claim("one", "storageClassName: local") + Claim("two", "storageClassName: local");
  StringMap outcome =
      Outcome(text + PodUsing("p", "one") + PodUsing("q", "two") + PodUsing("r", "one"));
  EXPECT_EQ(outcome["p"], "b");
  EXPECT_THAT(outcome["q"], HasSubstr("without a volume to bind or provision for claim two"));
  EXPECT_EQ(outcome["r"], "b");
}

TEST(Volumes, ProvisioningHeedsTopologyCapacityAndAttachLimits) {
  const std::string text = kNodes + Claim("one", "storageClassName: s") +
                           Claim("two", "storageClassName: s") + PodUsing("p", "one") +
                           PodUsing("q", "two") +
                           "- {kind: StorageClass, metadata: {name: s}, provisioner: disk, "
                           "volumeBindingMode: WaitForFirstConsumer";
  const std::string in_b = "[{key: topology.kubernetes.io/zone, values: [b]}]";
  EXPECT_EQ(Outcome(text + ", allowedTopologies: [{matchLabelExpressions: " + in_b + "}]}"),
            (StringMap{{"p", "b"}, {"q", "b"}}));
  EXPECT_EQ(Outcome(text + "}\n- {kind: CSINode, metadata: {name: a}, spec: {drivers: [{name: "
                           "disk, allocatable: {count: 1}}]}}"),
            (StringMap{{"p", "a"}, {"q", "b"}}));
  EXPECT_EQ(Outcome(text + R"(}
- {kind: CSIDriver, metadata: {name: disk}, spec: {storageCapacity: true}}
- {kind: CSIStorageCapacity, metadata: {name: c}, storageClassName: s, capacity: 1Ti,
   nodeTopology: {matchLabels: {topology.kubernetes.io/zone: b}}})")["p"],
            "b");
}

TEST(ResourceClaims, APodIsNeverBoundBlind) {
  StringMap outcome =
      Outcome(kNodes + Pod("p", "resourceClaims: [{name: g, resourceClaimName: open}]") +
              Pod("q", "resourceClaims: [{name: g, resourceClaimName: given}]") + R"(
- {kind: ResourceClaim, metadata: {name: open}}
- {kind: ResourceClaim, metadata: {name: given}, status: {allocation: {nodeSelector: {nodeSelectorTerms: [
    {matchFields: [{key: metadata.name, operator: In, values: [b]}]}]}}}})");
  EXPECT_THAT(outcome["p"], HasSubstr("ResourceClaim open, which is not allocated"));
  EXPECT_EQ(outcome["q"], "b");
}

TEST(Simulation, OneByOneSeesNoLaterPodAndEvictsNothing) {
  const std::string text = kNodes + Pod("first", "", "4") + Pod("second", "", "4") +
                           Pod("urgent", "priorityClassName: high", "4") +
                           Pod("gated", "schedulingGates: [{name: g}]") +
                           "- {kind: PriorityClass, metadata: {name: high}, value: 9}";
  EXPECT_EQ(Outcome(text)["urgent"], "a");
  EXPECT_THAT(Outcome(text, true)["urgent"], HasSubstr("short of cpu"));
  EXPECT_EQ(Outcome(text)["gated"], "it has scheduling gates");
}

TEST(Simulation, EvictsOnlyWhatALiveSchedulerWould) {
  const auto evictions = [](const std::string& victims, const std::string& more) {
    Simulation simulation = Prepare(
        kNodes + Pod("x", victims + "nodeName: a", "4") + Pod("y", victims + "nodeName: b", "4") +
        Pod("p", "priority: 9", "4") + Pod("q", "priority: 9", "4") + more);
    simulation.RunTogether();
    return simulation.evictions().size();
  };
  EXPECT_EQ(evictions("", ""), 2U);
  EXPECT_EQ(evictions("schedulerName: default-scheduler, ", ""), 0U);
  EXPECT_EQ(evictions("",
                      "- {kind: PodDisruptionBudget, metadata: {name: b}, spec: {selector: {}}, "
                      "status: {disruptionsAllowed: 1}}"),
            1U);
}

TEST(Files, TheSameObjectsHoweverTheyAreSaved) {
  const std::string node =
      R"({"metadata": {"name": "n"}, "status": {"allocatable": {"cpu": "500m"}}})";
  const std::string pod =
      "kind: Pod\r\nmetadata: {name: p}\r\nspec:\r\n  containers:\r\n  - resources: {limits: &size "
      "{cpu: 0.5}, requests: *size}\r\n";
  EXPECT_EQ(Outcome("\xEF\xBB\xBF# saved\r\n---\r\n---\r\n" + pod +
                    "---\r\n{kind: NodeList, items: [" + node + "]}\r\n---\r\n"),
            (StringMap{{"p", "n"}}));
}

TEST(Files, AFaultHasItsLineAndField) {
  const std::string pod = "kind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n";
  const StringMap faults{
      {pod + "  - resources:\n      request: {cpu: 1}",
       "Pod p: line 6: spec.containers[0].resources.request is not a field; the "
       "nearest is requests"},
      {pod + "    name: c", "Pod p: line 4: spec.containers must be a list"},
      {pod + "  - resources:\n      limits:\n        memory: 2GB",
       "Pod p: line 7: memory: \"2GB\" is not a quantity"},
      {"{\"kind\": \"Node\",\n\"metadata\": {\"name\": \"n\"},\n\"spec\": "
       "{\"taints\": [{\"effect\": \"NoShedule\"}]}}",
       "line 3: spec.taints[0].effect must be one of"},
      {pod + "  - resources: {cpu: 64}",
       "line 5: spec.containers[0].resources.cpu is not a field there"},
      {pod + "  - requests: {cpu: 64}", "requests belongs under resources"},
      {pod + "  - nodeSelector: {a: b}", "nodeSelector belongs one level further out"},
      {pod + "  - name: c\n  priorityClassName: hihg", "no PriorityClass hihg"},
      {"kind: ' Node '", "\" Node \" is not a kind"},
      {"kind: pod", "line 1: unknown kind \"pod\"; the nearest is \"Pod\""},
      {"metadata: {name: p}", "line 1: expected a Kubernetes object"}};
  for (const auto& [text, message] : faults)
    EXPECT_THAT(Message(Read(text).status()), HasSubstr(message));
}

TEST(Snapshot, KeepsNoEnvironmentArgumentsOrForeignAnnotations) {
  const Json kept = api::KeepReadFields(api::kPod, *ParseYaml(R"(
    metadata: {name: p, annotations: {scheduling.k8s.io/group-name: g, vault: hunter2}}
    spec:
      containers: [{args: [hunter2], env: [{name: A, value: hunter2}], resources: {limits: {cpu: 1}}}]
      volumes: [{name: v, csi: {volumeAttributes: {key: hunter2}}}])"));
  EXPECT_EQ(kept, *ParseYaml(R"(
    apiVersion: v1
    kind: Pod
    metadata: {name: p, annotations: {scheduling.k8s.io/group-name: g}}
    spec: {containers: [{resources: {limits: {cpu: 1}}}], volumes: [{name: v}]})"));
}

TEST(Explain, GivesTheAmountsAndTheNearestNodesFirst) {
  Simulation simulation = Prepare(kNodes + Pod("big", "nodeName: a", "3") +
                                  Pod("small", "nodeName: b") + Pod("p", "", "4"));
  simulation.RunTogether();
  EXPECT_THAT(*Explain(simulation, api::kPod, "default/p"),
              HasSubstr("Nearest nodes for p:\n"
                        "  b   short of cpu (wants 4, at most 3 free)\n"
                        "  a   short of cpu (wants 4, at most 1 free)\n"));
  EXPECT_EQ(Message(Explain(simulation, api::kPodGroup, "default/p").status()),
            "there is no PodGroup default/p");
}

}  // namespace
}  // namespace berth::cli
