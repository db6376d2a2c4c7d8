// A cluster for tests of the scheduler to fill and run.
#pragma once

#include <map>
#include <string>

#include "engine/batch/scheduler.h"
#include "engine/config/configuration.h"

namespace berth::engine {

inline constexpr const char* kGpu = "nvidia.com/gpu";

inline Node MakeNode(const std::string& name, Resources room, StringMap labels = {}) {
  room.emplace(kPods, 110);
  labels["host"] = name;
  return {name, std::move(labels), {{"metadata.name", name}}, {}, room, room};
}

inline Pod MakePod(const std::string& name, Resources requests, const std::string& group = "") {
  requests[kPods] = 1;
  Pod pod{.ns = "ns", .name = name, .uid = name, .scheduler = "berth", .group = group};
  pod.shape.requests = std::move(requests);
  return pod;
}

// A configuration with the usual first tier, and `plugins` as the second.
inline std::string Conf(const std::string& actions, const std::string& plugins) {
  return fmt::format(
      "actions: '{}'\ntiers:\n- plugins: [{{name: priority}}, {{name: gang, enablePreemptable: "
      "false, "
      "enableReclaimable: false}}, {{name: conformance}}]\n- plugins: [{}]",
      actions, plugins);
}

// With few holders, even a short backlog has jobs that sleep.
inline std::unique_ptr<Profile> WithHolders(size_t most, const std::string& configuration = "{}") {
  auto profile = ParseProfile(configuration, BuiltInPlugins({kGpu})).value();
  profile->most_holders = most;
  return profile;
}

// A PodGroup and its pods, which are named after it with an index.
struct JobSpec {
  std::string name;
  Resources each;
  int size = 1;
  int minimum = size;
  std::string queue = kDefaultQueue;
  int64_t priority = 0;
  std::string node;  // If its pods are already bound.
  Resources min_resources;
};

struct Scene {
  explicit Scene(const std::string& configuration = "{}",
                 const Registry& plugins = BuiltInPlugins({kGpu}))
      : Scene(ParseProfile(configuration, plugins).value()) {}
  explicit Scene(std::unique_ptr<Profile> profile) : scheduler(std::move(profile), {"berth"}) {}

  void Add(const Node& node) { scheduler.state().SetNode(node.name, std::make_shared<Node>(node)); }
  void Add(const Pod& pod) {
    scheduler.state().SetPod(pod.Key(), std::make_shared<Pod>(pods[pod.name] = pod));
  }
  void Add(const PodGroup& group) {
    scheduler.state().SetGroup(group.Key(), std::make_shared<PodGroup>(group));
  }
  template <class T>
  void Set(const std::string& key, const T& object) {
    scheduler.state().Set(key, std::make_shared<const T>(object));
  }
  void AddOn(const std::string& node, Pod pod) {
    pod.node = node;
    Add(pod);
  }
  void AddJob(const JobSpec& job) {
    now += 1ms;
    Add(PodGroup{.ns = "ns",
                 .name = job.name,
                 .created = now,
                 .min_member = job.minimum,
                 .min_resources = job.min_resources,
                 .queue = job.queue});
    for (int i = 0; i < job.size; ++i) {
      Pod pod = MakePod(job.name + std::to_string(i), job.each, job.name);
      pod.labels["job"] = job.name;
      pod.created = now;
      pod.priority = job.priority;
      AddOn(job.node, pod);
    }
  }
  void AddGang(const std::string& name, int size, int minimum, const Resources& each) {
    AddJob({name, each, size, minimum});
  }
  void RemovePod(const std::string& name) {
    scheduler.state().SetPod("ns/" + name, nullptr);
    pods.erase(name);
  }

  // Runs cycles until none is due, and returns the new bindings, which stay unconfirmed.
  StringMap Run() {
    StringMap bound;
    Plan plan;
    cycles = 0;
    do {
      ++cycles;
      plan = scheduler.Cycle(now);
      for (const auto& gang : plan.starts) {
        for (const Binding& binding : gang) {
          bound[binding.pod->name] = binding.node;
          annotations[binding.pod->name] = binding.annotations;
        }
      }
      for (const Eviction& eviction : plan.evictions) {
        claimants.insert(eviction.claimant);
        for (const PodPointer& victim : eviction.victims) evicted.insert(victim->name);
      }
      for (const Wait& wait : plan.waits) waits[wait.pod->name] = wait;
    } while (plan.revisit == now);
    return bound;
  }

  // As Run, and also plays the API server: bindings are confirmed, and evicted pods go.
  StringMap Settle() {
    StringMap all;
    for (bool moved = true; moved;) {
      StringMap bound = Run();
      moved = !bound.empty();
      for (const auto& [name, node] : bound) {
        Pod pod = pods.at(name);
        pod.annotations.merge(StringMap(annotations[name]));
        AddOn(node, pod);
      }
      all.merge(bound);
      for (const std::string& name : evicted) {
        if (!pods.contains(name)) continue;
        RemovePod(name);
        moved = true;
      }
    }
    return all;
  }

  // How many of a job's pods have a confirmed node.
  int64_t Bound(const std::string& job) const {
    return std::ranges::count_if(pods, [&](const auto& entry) {
      return entry.second.group == job && !entry.second.node.empty();
    });
  }

  Scheduler scheduler;
  Time now;
  int cycles = 0;  // Of the last Run.
  std::map<std::string, Pod> pods;
  std::map<std::string, Wait> waits;
  std::map<std::string, StringMap> annotations;
  std::set<std::string> evicted;
  std::set<std::string> claimants;
};

}  // namespace berth::engine
