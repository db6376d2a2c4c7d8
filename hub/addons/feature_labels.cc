#include "hub/addons/controllers.h"
#include "hub/rollout/lanes.h"

namespace berth::hub::addons {
namespace {

constexpr std::string_view kLabelPrefix = "feature.open-cluster-management.io/addon-";
constexpr const char* kUnreachable = "unreachable";
// Each change of a label has every Placement look at the cluster, so passing states are skipped.
constexpr Duration kSettleTime = 1s;

const char* FeatureOf(const Json& installation) {
  const std::string& available = api::FindCondition(installation, "Available")["status"].Text();
  if (available == "True") return "available";
  return available == "False" ? "unhealthy" : kUnreachable;
}

class FeatureLabelController : public Controller {
 public:
  explicit FeatureLabelController(Assembly& hub)
      : Controller("addon labels of cluster", 4, hub.client, hub.caches) {
    QueueChanges(caches_.clusters, queue_);
    caches_.installations.OnTouch([this](const Json& installation) {
      queue_.AddAfter(api::Namespace(installation), kSettleTime);
    });
  }

 private:
  kube::Outcome Reconcile(const std::string& name) override {
    const ObjectPointer cluster = caches_.clusters.Get(name);
    if (!cluster || api::IsDeleting(*cluster)) return kube::Finished();
    const Json& labels = (*cluster)["metadata"]["labels"];
    Json changes;
    for (const JsonMember& label : labels.Members()) {
      if (label.key.starts_with(kLabelPrefix)) changes.At(label.key) = Json();
    }
    for (const ObjectPointer& installation : caches_.installations.List(name + "/")) {
      if (api::IsDeleting(*installation) ||
          !api::IsLabelValue("addon-" + api::Name(*installation))) {
        continue;
      }
      const std::string key = std::string(kLabelPrefix) + api::Name(*installation);
      const std::string feature = rollout::IsUp(cluster) ? FeatureOf(*installation) : kUnreachable;
      // An addon that is only starting is not unreachable.
      if (feature == kUnreachable && rollout::IsUp(cluster) && labels[key].IsNull()) continue;
      changes.At(key) = feature;
      if (labels[key].Text() == feature) changes.Erase(key);
    }
    if (changes.Empty()) return kube::Finished();
    const Json patch{{"metadata", {{"labels", changes}}}};
    return kube::Finished(
        IgnoreNotFound(client_.PatchUnchanged(api::kManagedCluster, *cluster, patch).status()));
  }
};

}  // namespace

std::unique_ptr<Controller> MakeFeatureLabelController(Assembly& hub) {
  return std::make_unique<FeatureLabelController>(hub);
}

}  // namespace berth::hub::addons
