#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "engine/batch/scene_test.h"
#include "engine/packing/packer.h"

namespace berth::engine {
namespace {

constexpr const char* kCards = "volcano.sh/gpu-number";
constexpr const char* kCardMemory = "volcano.sh/gpu-memory";
constexpr int64_t kCardSize = 10;
constexpr int kSteps = 60;

const std::vector<std::string> kConfigurations{
    "{}", "actions: enqueue, allocate, preempt, reclaim, backfill",
    Conf("enqueue, allocate, reclaim, preempt, backfill",
         "{name: overcommit}, {name: drf}, {name: capacity, enableHierarchy: true}, {name: "
         "nodeorder}, "
         "{name: deviceshare, arguments: {deviceshare.GPUSharingEnable: true, "
         "deviceshare.GPUNumberEnable: true}}")};

const std::map<std::string, Queue> kQueues{
    {"capped", {.capability = {{kGpu, 6}, {kCpu, 20}}, .deserved = {{kGpu, 4}}}},
    {"heavy", {.weight = 3, .deserved = {{kGpu, 8}, {kCpu, 30}}, .guarantee = {{kGpu, 1}}}},
    {kDefaultQueue, {}}};

// A cluster whose nodes and gangs come and go at random, with a plain record of it to check
// against.
class Churn : public Scene {
 public:
  explicit Churn(uint32_t seed, size_t holders = 100)
      : Scene(WithHolders(holders, kConfigurations[seed % kConfigurations.size()])), random_(seed) {
    for (const auto& [name, queue] : kQueues) Set(name, queue);
  }

  void Step(int64_t node_names = 6) {
    const std::string node = fmt::format("n{}", Below(node_names));
    const int64_t event = Below(20);
    now += std::chrono::seconds(Below(60));
    if (event < 8 && !nodes.contains(node)) {
      const int64_t cards = 1 + Below(2);
      Add(nodes[node] = MakeNode(node,
                                 {{kCpu, 4 + Below(12)},
                                  {kGpu, 1 + Below(8)},
                                  {kCards, cards},
                                  {kCardMemory, cards * kCardSize}},
                                 {{"zone", std::to_string(Below(3))}}));
    } else if (event == 8) {
      nodes.erase(node);
      scheduler.state().SetNode(node, nullptr);
      RemovePods([&](const Pod& pod) { return pod.node == node; });
    } else if (event < 17) {
      AddRandomGang();
    } else {
      const std::string group = fmt::format("g{}", Below(1 + std::ssize(groups)));
      RemovePods([&](const Pod& pod) { return pod.group == group; });
      scheduler.state().SetGroup("ns/" + group, nullptr);
    }
  }

  Pod RandomPod() {
    const std::vector<Resources> devices{{},
                                         {{kGpu, 1}},
                                         {{kGpu, 1}},
                                         {{kGpu, 4}},
                                         {{kCards, 1}},
                                         {{kCardMemory, 3}},
                                         {{kCardMemory, 6}}};
    Pod pod = MakePod("probe", devices[Below(std::ssize(devices))]);
    pod.shape.requests[kCpu] = 1 + Below(2) * 3;
    if (Below(5) == 0) pod.shape.selectors = {Selector::Equal({{"zone", "1"}})};
    return pod;
  }

  // Feeds another scene what this one has come to.
  void CopyTo(Scene& other) const {
    other.now = now;
    for (const auto& [name, queue] : kQueues) other.Set(name, queue);
    for (const auto& [name, node] : nodes) other.Add(node);
    for (const auto& [name, pod] : pods) {
      other.Add(groups.at(pod.group));
      other.Add(pod);
    }
  }

  std::map<std::string, Node> nodes;
  std::map<std::string, PodGroup> groups;

 private:
  int64_t Below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }

  void AddRandomGang() {
    const std::string name = fmt::format("g{}", groups.size());
    const int64_t size = 1 + Below(4);
    Add(groups[name] = {.ns = "ns",
                        .name = name,
                        .created = now,
                        .min_member = 1 + Below(size),
                        .queue = std::next(kQueues.begin(), Below(3))->first});
    const int64_t priority = Below(3);
    const bool apart = Below(6) == 0;
    Pod pod = RandomPod();
    for (int64_t i = 0; i < size; ++i) {
      if (Below(4) == 0) pod = RandomPod();
      pod.uid = pod.name = fmt::format("{}-{}", name, i);
      pod.labels["job"] = pod.group = name;
      pod.priority = priority;
      pod.created = now;
      if (apart) pod.anti_affinity = {{"host", Selector::Equal({{"job", name}}), {"ns"}}};
      Add(pod);
    }
  }

  void RemovePods(const std::function<bool(const Pod&)>& gone) {
    for (const auto& [name, pod] : std::map(pods)) {
      if (gone(pod)) RemovePod(name);
    }
  }

  std::mt19937 random_;
};

// From the whole range: RapidCheck would start with small numbers, and repeat them.
uint32_t AnySeed() {
  return *rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint32_t>()));
}

void RequireNothingOversold(const Churn& churn) {
  std::map<std::string, Resources> on_node;
  std::map<std::string, Resources> in_queue;
  std::map<std::string, int64_t> on_card;
  for (const auto& [name, pod] : churn.pods) {
    if (pod.node.empty()) continue;
    const std::string& queue = churn.groups.at(pod.group).queue;
    for (const auto& [resource, amount] : pod.shape.requests) {
      RC_ASSERT((on_node[pod.node][resource] += amount) <=
                churn.nodes.at(pod.node).allocatable.at(resource));
      const Resources& cap = kQueues.at(queue).capability;
      RC_ASSERT((in_queue[queue][resource] += amount) <=
                (cap.contains(resource) ? cap.at(resource) : INT64_MAX));
      if (resource != kCards && resource != kCardMemory) continue;
      const std::string card = pod.node + "/" + pod.annotations.at("volcano.sh/gpu-index");
      RC_ASSERT((on_card[card] += resource == kCards ? kCardSize : amount) <= kCardSize);
    }
  }
}

RC_GTEST_PROP(Scheduler, OversellsNoNodeCardOrQueue, ()) {
  const uint32_t seed = AnySeed();
  Churn churn(seed);
  for (int step = 0; step < kSteps; ++step) {
    churn.Step();
    churn.Settle();
    RequireNothingOversold(churn);
  }
}

RC_GTEST_PROP(Scheduler, LeavesNoPartialGangAndEvictsOnlyForAStart, ()) {
  const uint32_t seed = AnySeed();
  Churn churn(seed);
  for (int step = 0; step < kSteps; ++step) {
    churn.Step();
    churn.evicted.clear();
    churn.claimants.clear();
    const std::map<std::string, Pod> before = churn.pods;
    std::set<std::string> started;
    for (const auto& [name, node] : churn.Settle()) started.insert(before.at(name).group);
    for (const std::string& claimant : churn.claimants)
      RC_ASSERT(started.contains(claimant.substr(claimant.find('/') + 1)));
    for (const std::string& name : churn.evicted) started.insert(before.at(name).group);
    for (const std::string& group : started)
      RC_ASSERT(churn.Bound(group) == 0 || churn.Bound(group) >= churn.groups[group].min_member);
  }
}

RC_GTEST_PROP(Scheduler, SettlesEvenIfEvictedPodsComeBack, ()) {
  const uint32_t seed = AnySeed();
  Churn churn(seed);
  for (int step = 0; step < kSteps; ++step) {
    churn.Step();
    for (int round = 0;; ++round) {
      RC_ASSERT(round < 10);
      churn.evicted.clear();
      std::map<std::string, Pod> before = churn.pods;
      churn.Settle();
      if (churn.evicted.empty()) break;
      for (const std::string& name : churn.evicted) {
        before[name].annotations.clear();
        churn.AddOn("", before[name]);
      }
    }
  }
}

RC_GTEST_PROP(Scheduler, ComesToRestWhileVictimsLinger, ()) {
  const uint32_t seed = AnySeed();
  Churn churn(seed);
  for (int step = 0; step < kSteps; ++step) {
    churn.Step();
    for (const auto& [name, node] : churn.Run()) {
      Pod pod = churn.pods.at(name);
      pod.annotations = churn.annotations[name];
      churn.AddOn(node, pod);
    }
    RC_ASSERT(churn.cycles < 10);
  }
}

RC_GTEST_PROP(Scheduler, KeepsTheStateThatARestartWouldRebuild, ()) {
  const uint32_t seed = AnySeed();
  Churn churn(seed);
  for (int step = 0; step < kSteps; ++step) {
    churn.Step();
    churn.Settle();
  }
  // Holds also change with time alone, which the periodic review picks up.
  churn.now += 30s;
  churn.Settle();
  Scene restarted(kConfigurations[seed % kConfigurations.size()]);
  churn.CopyTo(restarted);
  // Whatever a restart would start or evict, the running scheduler has already.
  RC_ASSERT(restarted.Run().empty() && restarted.evicted.empty());

  ClusterState& kept = churn.scheduler.state();
  ClusterState& rebuilt = restarted.scheduler.state();
  for (const auto& [name, queue] : kQueues) {
    RC_ASSERT(kept.UsageOf(name).allocated == rebuilt.UsageOf(name).allocated);
    RC_ASSERT(kept.UsageOf(name).pending == rebuilt.UsageOf(name).pending);
  }
  for (const auto& [name, node] : churn.nodes) {
    for (const auto& [resource, amount] : node.allocatable) {
      RC_ASSERT(kept.nodes().column(resource).free[kept.nodes().Find(name).value()] ==
                rebuilt.nodes().column(resource).free[rebuilt.nodes().Find(name).value()]);
    }
  }
}

RC_GTEST_PROP(Scheduler, LetsNoJobSleepThroughRoomThatItCouldUse, ()) {
  const uint32_t seed = AnySeed();
  Churn churn(seed, /*holders=*/0);  // Every job that may sleep does.
  for (int step = 0; step < kSteps; ++step) {
    churn.Step();
    churn.Settle();
    churn.scheduler.Reexplain();
    const Plan plan = churn.scheduler.Cycle(churn.now);
    RC_ASSERT(plan.starts.empty());
    for (const Eviction& eviction : plan.evictions) {
      for (const PodPointer& victim : eviction.victims) churn.RemovePod(victim->name);
    }
    churn.Settle();
  }
}

RC_GTEST_PROP(NodePicker, PicksAsOneRebuiltFromNothingWould, ()) {
  const uint32_t seed = AnySeed();
  Churn churn(seed);
  NodeTable& live = churn.scheduler.state().nodes();
  const Pipeline<Node>& pipeline = churn.scheduler.profile().pipeline;
  const Mix& mix = churn.scheduler.state().mix();
  NodePicker kept(live, pipeline, &mix, 1);
  for (int step = 1; step <= 250; ++step) {
    churn.Step(/*node_names=*/400);  // Enough for more than one block of a bitset.
    const Pod probe = churn.RandomPod();
    kept.Pick(probe, {});
    if (step % 125 != 0) continue;

    churn.Settle();
    Scene restarted;
    churn.CopyTo(restarted);
    const NodeTable& rebuilt = restarted.scheduler.state().nodes();
    Pipeline<Node> packing = pipeline;
    packing.Add(std::make_shared<Packer>(rebuilt, mix, /*learns=*/false, 1));
    const auto expected = packing.Top(rebuilt, probe, rebuilt.live(), 1);
    const std::optional<Spot> picked = kept.Pick(probe, {});
    RC_ASSERT((picked ? live[picked->slot].name : "") ==
              (expected.empty() ? "" : rebuilt[expected[0].slot].name));
  }
}

}  // namespace
}  // namespace berth::engine
