// The hub says "fits" exactly when the cluster's scheduler would start the gang.
#include <gtest/gtest.h>

#include <random>

#include "addon-agent/agent/twin_test.h"
#include "api/job_workload.h"
#include "base/yaml.h"
#include "engine/fleet/fleet_room.h"

namespace berth::addon_agent {
namespace {

constexpr const char* kGpu = "nvidia.com/gpu";
constexpr const char* kTpu = "google.com/tpu";
constexpr const char* kCards = "volcano.sh/gpu-number";
constexpr const char* kCardMemory = "volcano.sh/gpu-memory";

constexpr std::array kConfigurations{"{}", R"(
actions: enqueue, allocate, backfill
tiers:
- plugins: [{name: priority}, {name: gang}]
- plugins:
  - {name: predicates}
  - {name: capacity}
  - {name: nodeorder}
  - {name: nodegroup, arguments: {strict: false}}
  - {name: network-topology-aware}
  - name: deviceshare
    arguments: {deviceshare.VGPUEnable: true})"};

constexpr const char* kFurniture = R"(
- {kind: PriorityClass, metadata: {name: high}, value: 100}
- {kind: Queue, metadata: {name: capped}, spec: {capability: {nvidia.com/gpu: 6, cpu: 24}}}
- {kind: Queue, metadata: {name: sure}, spec: {guarantee: {resource: {nvidia.com/gpu: 2}}}}
- kind: Queue
  metadata: {name: picky}
  spec: {affinity: {nodeGroupAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [a]}}}
- kind: HyperNode
  metadata: {name: a}
  spec: {tier: 1, members: [{type: Node, selector: {labelMatch: {matchLabels: {rack: a}}}}]}
- kind: HyperNode
  metadata: {name: b}
  spec: {tier: 1, members: [{type: Node, selector: {labelMatch: {matchLabels: {rack: b}}}}]}
)";

// One cluster's life: nodes change, and gangs come and go.
class Life {
 public:
  explicit Life(uint32_t seed)
      : random_(seed), vgpus_(seed % 2 == 1), twin_(kConfigurations[seed % 2]) {
    const Json furniture = *ParseYaml(kFurniture);
    for (const Json& object : furniture.Items()) twin_.Apply(object);
    for (int i = 0; i < 8; ++i) ChangeNode(i);
  }

  // Returns whether the gang started.
  bool Step() {
    now_ += std::chrono::seconds(Below(200));
    if (OneIn(4)) ChangeNode(Below(10));
    while (!gangs_.empty() && OneIn(gangs_.size() > 8 ? 2 : 4)) {
      const auto gone = gangs_.begin() + Below(std::ssize(gangs_));
      for (const Json& object : gone->Items()) twin_.Delete(object);
      gangs_.erase(gone);
    }
    twin_.Schedule(now_);

    const std::string name = fmt::format("g{}", ++made_);
    const Json gang = gangs_.emplace_back(RandomGang(name));
    const auto workload = api::DeriveWorkload(gang, "ns").value();
    room_.SetReport("c", &twin_.Report(now_));
    const bool may_fit = room_.Estimate("c", *workload, now_).value().enough;
    const engine::Trial trial = room_.Try("c", *workload, {}, now_);

    for (const Json& object : gang.Items()) twin_.Apply(object);
    const auto bound = twin_.Schedule(now_);
    const bool started = std::ranges::count(bound, name, &engine::Pod::group) > 0;
    const engine::Job& job = *twin_.scheduler().state().FindJob("ns/" + name);
    EXPECT_EQ(trial.starts(), started)
        << gang.Dump() << "\n"
        << trial.refusal.value_or(job.wait.value_or(engine::Wait())).message;
    EXPECT_TRUE(may_fit || !started) << gang.Dump();
    return started;
  }

 private:
  int64_t Below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }
  bool OneIn(int64_t chances) { return Below(chances) == 0; }

  void ChangeNode(int64_t index) {
    const std::string name = fmt::format("n{}", index);
    const std::string rack = OneIn(2) ? "a" : "b";
    Json room{{"cpu", 8 + Below(24)},
              {"memory", fmt::format("{}Gi", 16 + Below(48))},
              {"pods", 4 + Below(20)}};
    StringMap labels{{"rack", rack}, {"volcano.sh/nodegroup-name", rack}};
    if (index % 3 == 0) {
      room.At(kTpu) = 4;
      labels["cloud.google.com/gke-nodepool"] = rack;
      labels["cloud.google.com/gke-tpu-topology"] = "2x4";
    } else {
      room.At(kGpu) = 1 + Below(8);
      room.At(kCards) = 2;
      room.At(kCardMemory) = 20;
      room.At("volcano.sh/vgpu-number") = 6;
      labels["nvidia.com/gpu.product"] = OneIn(2) ? "A100" : "H100";
    }
    Json node = NodeObject(name, room, labels);
    node.At("metadata").At("annotations").At("volcano.sh/node-vgpu-register") =
        "x,3,10,NVIDIA,true:y,3,10,NVIDIA,true:";
    if (OneIn(5)) node.At("spec").At("taints").Push({{"key", "spot"}, {"effect", "NoSchedule"}});
    if (OneIn(12)) node.At("spec").At("unschedulable") = true;
    OneIn(8) ? twin_.Delete(node) : twin_.Apply(node);
  }

  Json RandomPod(const std::string& role) {
    Json limits{{"cpu", 1 + Below(6)}, {"memory", fmt::format("{}Gi", 1 + Below(12))}};
    const int64_t sort = Below(8);
    if (sort < 3) limits.At(kGpu) = 1 + Below(3);
    if (sort == 3) limits.At(kTpu) = 4;
    if (sort == 4 && !vgpus_) limits.At(kCards) = 1;
    if (sort == 5) limits.At(vgpus_ ? "volcano.sh/vgpu-memory" : kCardMemory) = 2 + Below(7);
    if (sort == 5 && vgpus_) limits.At("volcano.sh/vgpu-number") = 1;
    Json pod = PodWithLimits(limits);
    pod.At("metadata").At("annotations").At("volcano.sh/task-spec") = role;
    Json& spec = pod.At("spec");
    if (OneIn(2)) spec.At("tolerations").Push({{"key", "spot"}, {"operator", "Exists"}});
    if (sort < 3 && OneIn(3)) spec.At("nodeSelector").At("nvidia.com/gpu.product") = "H100";
    if (OneIn(8)) spec.At("containers").Items()[0].At("ports").Push({{"hostPort", 80 + Below(2)}});
    return pod;
  }

  Json RandomGang(const std::string& name) {
    std::vector<Json> pods(1 + Below(3), RandomPod("worker"));
    Json group{{"queue", std::array{"default", "default", "capped", "sure", "picky"}[Below(5)]}};
    if (OneIn(3)) {
      pods.push_back(RandomPod("master"));
      group.At("minTaskMember").At("master") = 1;
    }
    group.At("minMember") = OneIn(4) ? 1 + Below(std::ssize(pods)) : std::ssize(pods);
    if (OneIn(2))
      group.At("minResources") =
          Json(pods[0]["spec"]["containers"].Items()[0]["resources"]["limits"]);
    if (OneIn(5)) group.At("priorityClassName") = "high";
    if (OneIn(6)) group.At("networkTopology") = {{"mode", "hard"}, {"highestTierAllowed", 1}};
    return GangObjects(name, group, pods, now_);
  }

  std::mt19937 random_;
  const bool vgpus_;
  Twin twin_;
  engine::FleetRoom room_;
  Time now_ = Time() + 24h;
  std::vector<Json> gangs_;
  int made_ = 0;
};

TEST(Fit, AgreesWithTheClustersScheduler) {
  std::array<int, 2> verdicts{};
  for (uint32_t seed = 0; seed < 30 && !HasFailure(); ++seed) {
    Life life(seed);
    for (int step = 0; step < 50 && !HasFailure(); ++step) {
      SCOPED_TRACE(fmt::format("seed {}, step {}", seed, step));
      ++verdicts[life.Step()];
    }
  }
  EXPECT_GT(std::ranges::min(verdicts), 400) << "the gangs should both start and wait";
}

TEST(Fit, NoUserOfAClusterCanBreakItsInventory) {
  Twin twin;
  twin.Apply(NodeObject("n", {{"cpu", 8}, {"pods", 8}}));
  const Json gang = GangObjects("g", {{"nodeName", "n"}}, {PodWithLimits({{"cpu", 99}})}, {});
  for (const Json& object : gang.Items()) twin.Apply(object);
  for (const char* node : {"", "n"}) {
    Json pod = gang.Items()[1];
    pod.At("metadata").At("name") = std::string("on-") + node;
    pod.At("metadata").At("annotations") = {
        {"scheduling.volcano.sh/queue-name", std::string(2000, 'q')}};
    pod.At("spec").At("nodeName") = node;
    twin.Apply(pod);
  }
  EXPECT_EQ(twin.Report({}).waiting.size(), 2);
}

}  // namespace
}  // namespace berth::addon_agent
