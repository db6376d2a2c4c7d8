#include "scheduler/cluster_watch.h"

#include "api/node.h"

namespace berth::scheduler {

ClusterWatch::ClusterWatch(kube::Client& client, kube::EventFeed& feed, engine::ClusterState& state)
    : pods_(client, {api::kPod}, PodRecord::Decode),
      nodes_(client, {api::kNode}, api::DecodeNode),
      groups_(client, {.kind = api::kPodGroup, .optional = true}, api::DecodePodGroup),
      priority_classes_(client, {api::kPriorityClass}),
      namespaces_(client, {api::kNamespace}) {
  feed.Follow(pods_, [&state](const PodRecord& record, const auto& after) {
    state.SetPod(record.pod.Key(), after ? engine::PodPointer(after, &after->pod) : nullptr);
  });
  feed.Follow(nodes_, [&state](const engine::Node& node, const auto& after) {
    state.SetNode(node.name, after);
  });
  feed.Follow(groups_, [&state](const engine::PodGroup& group, const auto& after) {
    state.SetGroup(group.Key(), after);
  });
  feed.Follow(priority_classes_, [&state](const Json& object, const auto& after) {
    state.SetPriorityClass(api::Name(object), after ? object["value"].Integer() : std::nullopt);
  });
  feed.Follow(namespaces_, [&state](const Json& object, const auto& after) {
    const StringMap labels = object["metadata"]["labels"].Map();
    state.SetNamespace(api::Name(object), after ? &labels : nullptr);
  });
}

}  // namespace berth::scheduler
