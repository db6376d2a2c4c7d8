#include "hub/registry/cluster_sets.h"

#include <algorithm>

#include "api/placement.h"

namespace berth::hub {
namespace {

// The selector that a set which the hub maintains must have. Null for any other set.
Json BuiltInSelector(const std::string& set) {
  if (set == "global")
    return {{"selectorType", "LabelSelector"}, {"labelSelector", Json::Object()}};
  if (set == "default") return {{"selectorType", "ExclusiveClusterSetLabel"}};
  return {};
}

class ClusterSetController : public Controller {
 public:
  ClusterSetController(kube::Client& client, Caches& caches)
      : Controller("cluster set", 1, client, caches) {
    queue_.Add("global");
    queue_.Add("default");
    QueueChanges(caches.sets, queue_);
    caches.clusters.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
      if (!before || !after || (*before)["metadata"]["labels"] != (*after)["metadata"]["labels"]) {
        // Each visit counts every cluster, and an addon's rollout relabels them all.
        for (const ObjectPointer& set : caches_.sets.List())
          queue_.AddAfter(api::Name(*set), 500ms);
      }
    });
  }

 private:
  kube::Outcome Reconcile(const std::string& name) override {
    const api::Kind& kind = api::kManagedClusterSet;
    const ObjectPointer set = caches_.sets.Get(name);
    const Json selector = BuiltInSelector(name);
    if (!selector.IsNull() && (!set || (*set)["spec"]["clusterSelector"] != selector)) {
      Json wanted = set ? *set : api::NewObject(kind, "", name);
      wanted.At("spec").At("clusterSelector") = selector;
      return kube::Finished(
          (set ? client_.Update(kind, wanted) : client_.Create(kind, wanted)).status());
    }
    if (!set) return kube::Finished();
    const Json conditions = api::WithConditions(*set, {Emptiness(*set)}, Now());
    return kube::Finished(client_.PatchStatus(kind, *set, {{"conditions", conditions}}));
  }

  api::Condition Emptiness(const Json& set) const {
    constexpr const char* kType = "ClusterSetEmpty";
    const Result<engine::Selector> selector = api::DecodeClusterSet(set);
    if (!selector.ok()) return {kType, true, "NoClusterMatched", Message(selector.status())};
    const auto count =
        std::ranges::count_if(caches_.clusters.List(), [&](const ObjectPointer& cluster) {
          return selector->Matches((*cluster)["metadata"]["labels"].Map());
        });
    return {kType, count == 0, count == 0 ? "NoClusterMatched" : "ClustersSelected",
            fmt::format("clusters selected: {}", count)};
  }
};

class BindingController : public Controller {
 public:
  BindingController(kube::Client& client, Caches& caches)
      : Controller("cluster set binding", 1, client, caches) {
    QueueChanges(caches.bindings, queue_);
    caches.sets.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
      if (!before || !after) QueueAll(caches_.bindings, queue_);
    });
  }

 private:
  kube::Outcome Reconcile(const std::string& key) override {
    const ObjectPointer binding = caches_.bindings.Get(key);
    if (!binding) return kube::Finished();
    const std::string& name = api::Name(*binding);
    api::Condition bound{"Bound", true, "ClusterSetBound", ""};
    if ((*binding)["spec"]["clusterSet"].Text() != name) {
      bound = {"Bound", false, "ClusterSetNotFound", "spec.clusterSet must be the binding's name"};
    } else if (!caches_.sets.Get(name)) {
      bound = {"Bound", false, "ClusterSetNotFound", "there is no ManagedClusterSet " + name};
    }
    return kube::Finished(
        client_.PatchStatus(api::kManagedClusterSetBinding, *binding,
                            {{"conditions", api::WithConditions(*binding, {bound}, Now())}}));
  }
};

}  // namespace

std::unique_ptr<Controller> MakeClusterSetController(kube::Client& client, Caches& caches) {
  return std::make_unique<ClusterSetController>(client, caches);
}

std::unique_ptr<Controller> MakeBindingController(kube::Client& client, Caches& caches) {
  return std::make_unique<BindingController>(client, caches);
}

}  // namespace berth::hub
