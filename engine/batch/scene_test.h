// A cluster for tests of the scheduler to fill and run.
#pragma once

#include <map>
#include <string>

#include "engine/batch/scheduler.h"

namespace berth::engine {

inline constexpr const char* kGpu = "nvidia.com/gpu";

inline Node MakeNode(const std::string& name, Resources room, StringMap labels = {}) {
  room.emplace(kPods, 110);
  labels["host"] = name;
  return {name, std::move(labels), {{"metadata.name", name}}, {}, std::move(room)};
}

inline Pod MakePod(const std::string& name, Resources requests, const std::string& group = "") {
  requests[kPods] = 1;
  Pod pod{.ns = "ns", .name = name, .uid = name, .scheduler = "berth", .group = group};
  pod.shape.requests = std::move(requests);
  return pod;
}

struct Scene {
  void Add(const Node& node) { scheduler.state().SetNode(node.name, std::make_shared<Node>(node)); }
  void Add(const Pod& pod) { scheduler.state().SetPod(pod.Key(), std::make_shared<Pod>(pod)); }
  void Add(const PodGroup& group) {
    scheduler.state().SetGroup(group.Key(), std::make_shared<PodGroup>(group));
  }
  void AddOn(const std::string& node, Pod pod) {
    pod.node = node;
    Add(pod);
  }
  void AddGang(const std::string& name, int size, int minimum, const Resources& each) {
    Add(PodGroup{.ns = "ns", .name = name, .min_member = minimum});
    for (int i = 0; i < size; ++i) Add(MakePod(name + std::to_string(i), each, name));
  }
  void RemovePod(const std::string& name) { scheduler.state().SetPod("ns/" + name, nullptr); }

  // Runs cycles until none is due, and returns the new bindings.
  StringMap Run() {
    StringMap bound;
    Plan plan;
    do {
      plan = scheduler.Cycle(now);
      for (const Binding& binding : plan.bindings) bound[binding.pod->name] = binding.node;
      for (const Wait& wait : plan.waits) waits[wait.pod->name] = wait;
    } while (plan.revisit == now);
    return bound;
  }

  Scheduler scheduler{{"berth"}, DefaultNodePipeline({kGpu})};
  Time now;
  std::map<std::string, Wait> waits;
};

}  // namespace berth::engine
