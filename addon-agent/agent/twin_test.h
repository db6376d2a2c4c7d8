// A cluster without a server, for tests and benchmarks: its scheduler, its agent, and the hub's
// copy of its inventory, all fed the same objects.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "addon-agent/agent/room_tracker.h"
#include "api/accelerators.h"
#include "api/inventory.h"
#include "api/object.h"
#include "api/volcano.h"
#include "engine/batch/scheduler.h"

namespace berth::addon_agent {

class Twin {
 public:
  explicit Twin(const std::string& configuration = "{}")
      : setup_(engine::SchedulerSetup::Of(configuration, engine::ResourcesOf(Catalog())).value()),
        scheduler_(setup_.MakeProfile(), {"berth"}),
        tracker_(Catalog(), setup_, {"berth"}) {}

  void Apply(const Json& object) {
    const Observation seen = Observation::Of(FeedOf(object), object);
    if (seen.feed->namespaced) objects_[{seen.feed->kind.name, seen.key}] = object;
    Observe(seen);
  }

  void Delete(const Json& object) {
    objects_.erase({object["kind"].Text(), api::Key(object)});
    Observe({&FeedOf(object), api::Key(object)});
  }

  // Runs the scheduler and confirms what it writes. Returns the pods that it has bound.
  std::vector<engine::PodPointer> Schedule(Time now) {
    std::vector<engine::PodPointer> bound;
    for (bool again = true; again;) {
      const engine::Plan plan = scheduler_.Cycle(now);
      again = plan.revisit == now;
      for (const std::vector<engine::Binding>& gang : plan.starts) {
        for (const engine::Binding& binding : gang) {
          Json pod = objects_.at({api::kPod.name, binding.pod->Key()});
          pod.At("spec").At("nodeName") = binding.node;
          for (const auto& [key, value] : binding.annotations)
            pod.At("metadata").At("annotations").At(key) = value;
          Apply(pod);
          bound.push_back(binding.pod);
        }
      }
    }
    for (const std::string& key : scheduler_.TakeTouchedGroups()) WriteStatus(key, now);
    return bound;
  }

  // Brings the hub's copy up to date.
  const engine::ClusterReport& Report(Time now) {
    for (const v1::InventoryUpdate& update : tracker_.TakeUpdates(true)) {
      if (const Status applied = inventory_.Apply(update, now); !applied.ok())
        throw std::logic_error(Message(applied));
    }
    return inventory_.report();
  }

  engine::Scheduler& scheduler() { return scheduler_; }

 private:
  static const engine::AcceleratorCatalog& Catalog() {
    static const engine::AcceleratorCatalog kCatalog = api::ParseAccelerators("").value();
    return kCatalog;
  }

  static const api::Feed& FeedOf(const Json& object) {
    return *std::ranges::find(
        api::Feeds(), object["kind"].Text(),
        [](const api::Feed& feed) -> auto& { return feed.kind.name; });
  }

  void Observe(const Observation& seen) {
    tracker_.Observe(seen);
    if (seen.feed->is_read_by(scheduler_.profile().stores))
      seen.feed->apply(scheduler_.state(), seen.key, seen.decoded);
  }

  void WriteStatus(const std::string& key, Time now) {
    const engine::Job* job = scheduler_.state().FindJob(key);
    if (!job || !job->group) return;
    Json group = objects_.at({api::kPodGroup.name, key});
    const Json phase = api::EncodeGroupStatus(group, engine::StatusOf(*job), now)["phase"];
    if (std::exchange(group.At("status").At("phase"), phase) != phase) Apply(group);
  }

  const engine::SchedulerSetup setup_;
  engine::Scheduler scheduler_;
  RoomTracker tracker_;
  api::Inventory inventory_;
  std::map<std::pair<std::string, std::string>, Json> objects_;  // By kind and key.
};

// A ready node.
inline Json NodeObject(const std::string& name, const Json& room, StringMap labels = {}) {
  labels["kubernetes.io/hostname"] = name;
  Json node = api::NewObject(api::kNode, "", name);
  node.At("metadata").At("labels") = labels;
  node.At("status") = {{"allocatable", room},
                       {"capacity", room},
                       {"conditions", Json::Array({{{"type", "Ready"}, {"status", "True"}}})}};
  return node;
}

// A PodGroup, and its pods with what they lack filled in.
inline Json GangObjects(const std::string& name, Json group_spec, const std::vector<Json>& pods,
                        Time created) {
  Json objects;
  objects.Push(api::NewObject(api::kPodGroup, "ns", name)).At("spec") = std::move(group_spec);
  for (size_t index = 0; index < pods.size(); ++index) {
    Json& pod = objects.Push(pods[index]);
    pod.At("apiVersion") = "v1";
    pod.At("kind") = "Pod";
    pod.At("metadata").At("namespace") = "ns";
    pod.At("metadata").At("name") = fmt::format("{}-{}", name, index);
    pod.At("metadata").At("annotations").At("scheduling.k8s.io/group-name") = name;
    pod.At("spec").At("schedulerName") = "berth";
  }
  for (Json& object : objects.Items())
    object.At("metadata").At("creationTimestamp") = FormatMicroTime(created);
  return objects;
}

inline Json PodWithLimits(const Json& limits) {
  return {{"spec", {{"containers", Json::Array({{{"resources", {{"limits", limits}}}}})}}}};
}

}  // namespace berth::addon_agent
