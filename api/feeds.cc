#include "api/feeds.h"

#include "api/common_fields.h"
#include "api/node.h"
#include "api/node_metric.h"
#include "api/pod.h"
#include "api/storage.h"
#include "api/volcano.h"

namespace berth::api {
namespace {

using engine::ClusterState;

constexpr bool kNamespaced = true;
constexpr bool kClusterWide = false;
constexpr bool kOptional = true;

template <class T>
auto Boxed(T (*decode)(const Json&, Status&)) {
  return [decode](const Json& object, Status& problem) {
    return std::make_shared<const T>(decode(object, problem));
  };
}

// A kind that is read only if a plugin subscribes to it.
template <class T>
Feed ForStore(const Kind& kind, bool namespaced, T (*decode)(const Json&, Status&),
              bool optional = false) {
  return {kind,
          namespaced,
          optional,
          [](const engine::Stores& stores) { return stores.Subscribed<T>() != nullptr; },
          Boxed(decode),
          [](ClusterState& state, const std::string& key, const Feed::Decoded& decoded) {
            state.Set(key, std::static_pointer_cast<const T>(decoded));
          }};
}

template <class T, class Setter>
Feed Always(const Kind& kind, bool namespaced, T (*decode)(const Json&, Status&), Setter set,
            bool optional = false) {
  return {kind,
          namespaced,
          optional,
          [](const engine::Stores& /*stores*/) { return true; },
          Boxed(decode),
          [set](ClusterState& state, const std::string& key, const Feed::Decoded& decoded) {
            (state.*set)(key, std::static_pointer_cast<const T>(decoded));
          }};
}

Feed MetricFeed() {
  Feed feed = ForStore(kNodeMetric, kClusterWide, DecodeNodeMetric, kOptional);
  feed.apply = [](ClusterState& state, const std::string& node, const Feed::Decoded& decoded) {
    const auto metric = std::static_pointer_cast<const engine::NodeMetric>(decoded);
    const Time now = Now();
    state.SetMetric(node, metric && IsFromTheFuture(metric->updated, now) ? nullptr : metric);
    state.ExpireMetrics(now);
  };
  return feed;
}

engine::Node CheckedNode(const Json& object, Status& problem) {
  for (const char* list : {"allocatable", "capacity"})
    DecodeQuantities(object["status"][list], problem);
  return DecodeNode(object);
}

engine::Pod CheckedPod(const Json& object, Status& problem) {
  engine::Pod pod = DecodePod(object);
  if (!pod.obstacle.empty()) problem.Update(Invalid("{}", pod.obstacle));
  return pod;
}

engine::Namespace DecodeNamespace(const Json& object, Status& /*problem*/) {
  return {object["metadata"]["labels"].Map()};
}

engine::PriorityClass DecodePriorityClass(const Json& object, Status& /*problem*/) {
  return {ReadPriority(object["value"]).value_or(0), object["globalDefault"].IsTrue(),
          object["preemptionPolicy"].Text() == "Never"};
}

template <class Owner>
Owner OwnerByLabels(const Json& object, Status& /*problem*/) {
  return {{engine::Selector::Equal(object["spec"]["selector"].Map())}};
}

template <class Owner>
Owner OwnerBySelector(const Json& object, Status& problem) {
  return {{SelectorOrNothing(object["spec"]["selector"], problem)}};
}

engine::DisruptionBudget DecodeBudget(const Json& object, Status& problem) {
  const Json& status = object["status"];
  // The API server allows nothing until the budget's status has caught up with its spec.
  const bool current =
      status["observedGeneration"].Integer() >= object["metadata"]["generation"].Integer();
  engine::DisruptionBudget budget{SelectorOrNothing(object["spec"]["selector"], problem),
                                  current ? status["disruptionsAllowed"].Integer().value_or(0) : 0};
  for (const auto& [pod, since] : status["disruptedPods"].Members()) budget.disrupted.insert(pod);
  return budget;
}

}  // namespace

const std::vector<Feed>& Feeds() {
  static const std::vector<Feed> kFeeds{
      Always(kNode, kClusterWide, CheckedNode, &ClusterState::SetNode),
      Always(kPod, kNamespaced, CheckedPod, &ClusterState::SetPod),
      Always(kPodGroup, kNamespaced, DecodePodGroup, &ClusterState::SetGroup, kOptional),
      ForStore(kQueue, kClusterWide, DecodeQueue, kOptional),
      ForStore(kHyperNode, kClusterWide, DecodeHyperNode, kOptional),
      MetricFeed(),
      ForStore(kNamespace, kClusterWide, DecodeNamespace),
      ForStore(kPriorityClass, kClusterWide, DecodePriorityClass),
      ForStore(kPodDisruptionBudget, kNamespaced, DecodeBudget),
      ForStore(kService, kNamespaced, OwnerByLabels<engine::Service>),
      ForStore(kReplicationController, kNamespaced, OwnerByLabels<engine::ReplicationController>),
      ForStore(kReplicaSet, kNamespaced, OwnerBySelector<engine::ReplicaSet>),
      ForStore(kStatefulSet, kNamespaced, OwnerBySelector<engine::StatefulSet>),
      ForStore(kPersistentVolumeClaim, kNamespaced, DecodeVolumeClaim),
      ForStore(kPersistentVolume, kClusterWide, DecodeVolume),
      ForStore(kStorageClass, kClusterWide, DecodeStorageClass),
      ForStore(kCsiNode, kClusterWide, DecodeCsiNode),
      ForStore(kCsiDriver, kClusterWide, DecodeCsiDriver),
      ForStore(kCsiStorageCapacity, kNamespaced, DecodeStorageCapacity),
      ForStore(kResourceClaim, kNamespaced, DecodeResourceClaim, kOptional),
  };
  return kFeeds;
}

}  // namespace berth::api
