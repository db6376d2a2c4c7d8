#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "engine/batch/scene_test.h"

namespace berth::engine {
namespace {

// A cluster whose nodes and gangs come and go at random, with a plain record of it to check
// against.
class Churn : public Scene {
 public:
  explicit Churn(uint32_t seed) : random_(seed) {}

  void Step() {
    // More names than one block of a bitset holds.
    const std::string node = fmt::format("n{}", Below(90));
    const int64_t event = Below(10);
    if (event < 4 && !nodes.contains(node)) {
      Add(nodes[node] = MakeNode(node, {{kCpu, 1 + Below(16)}, {kGpu, 1 + Below(8)}},
                                 {{"zone", std::to_string(Below(3))}}));
    } else if (event < 5) {
      nodes.erase(node);
      scheduler.state().SetNode(node, nullptr);
      RemovePods([&](const Pod& pod) { return pod.node == node; });
    } else if (event < 8) {
      AddRandomGang();
    } else {
      const std::string group = fmt::format("g{}", Below(1 + std::ssize(minima)));
      RemovePods([&](const Pod& pod) { return pod.group == group; });
    }
  }

  // Runs the scheduler and confirms its bindings. Returns the gangs that got any.
  std::set<std::string> Settle() {
    std::set<std::string> groups;
    for (const auto& [name, node] : Run()) {
      pods[name].node = node;
      Add(pods[name]);
      groups.insert(pods[name].group);
    }
    return groups;
  }

  Pod RandomPod() {
    Pod pod = MakePod("probe", {{kCpu, 1 + Below(3) * 3}, {kGpu, 1 + Below(2) * 3}});
    if (Below(3) == 0) pod.shape.selectors = {Selector::Equal({{"zone", "1"}})};
    return pod;
  }

  std::map<std::string, Node> nodes;
  std::map<std::string, Pod> pods;
  std::map<std::string, int64_t> minima;

 private:
  int64_t Below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }

  void AddRandomGang() {
    const std::string group = fmt::format("g{}", minima.size());
    const int64_t size = 1 + Below(6);
    Add(PodGroup{.ns = "ns", .name = group, .min_member = minima[group] = 1 + Below(size)});
    for (int64_t i = 0; i < size; ++i) {
      Pod pod = RandomPod();
      pod.uid = pod.name = fmt::format("{}-{}", group, i);
      pod.group = group;
      Add(pods[pod.name] = pod);
    }
  }

  void RemovePods(const std::function<bool(const Pod&)>& gone) {
    std::erase_if(pods, [&](const auto& entry) {
      if (gone(entry.second)) RemovePod(entry.first);
      return gone(entry.second);
    });
  }

  std::mt19937 random_;
};

constexpr int kSteps = 250;

RC_GTEST_PROP(Scheduler, NeverOversellsANodeOrStartsPartOfAGang, (uint32_t seed)) {
  Churn churn(seed);
  for (int step = 0; step < kSteps / 4; ++step) {
    churn.Step();
    const std::set<std::string> started = churn.Settle();
    std::map<std::string, Resources> used;
    std::map<std::string, int64_t> running;
    for (const auto& [name, pod] : churn.pods) {
      if (pod.node.empty()) continue;
      ++running[pod.group];
      for (const auto& [resource, amount] : pod.shape.requests) {
        RC_ASSERT((used[pod.node][resource] += amount) <=
                  churn.nodes[pod.node].allocatable[resource]);
      }
    }
    for (const std::string& group : started) RC_ASSERT(running[group] >= churn.minima[group]);
  }
}

RC_GTEST_PROP(NodePicker, PicksAsOneRebuiltFromNothingWould, (uint32_t seed)) {
  Churn churn(seed);
  const NodeTable& live = churn.scheduler.state().nodes();
  NodePicker kept(live, DefaultNodePipeline({kGpu}));
  for (int step = 1; step <= kSteps; ++step) {
    churn.Step();
    const Pod probe = churn.RandomPod();
    kept.Pick(probe);
    if (step % 50 != 0) continue;

    churn.Settle();
    NodeTable rebuilt;
    for (const auto& [name, node] : churn.nodes) rebuilt.SetNode(std::make_shared<Node>(node));
    for (const auto& [name, pod] : churn.pods) {
      if (!pod.node.empty()) rebuilt.AddPod(std::make_shared<Pod>(pod), pod.node);
    }
    const auto expected = DefaultNodePipeline({kGpu}).Top(rebuilt, probe, rebuilt.live(), 1);
    const std::optional<Slot> picked = kept.Pick(probe);
    RC_ASSERT((picked ? live[*picked].name : "") ==
              (expected.empty() ? "" : rebuilt[expected[0].slot].name));
  }
}

}  // namespace
}  // namespace berth::engine
