// The kinds of object that Berth reads and writes, and where servers keep them.
#pragma once

#include <string>
#include <utility>

namespace berth::api {

struct Kind {
  std::string ApiVersion() const { return group.empty() ? version : group + "/" + version; }
  std::string Root() const { return (group.empty() ? "/api/" : "/apis/") + ApiVersion(); }

  std::string group;
  std::string version;
  std::string name;
  std::string plural;
};

// The group and the version.
inline std::pair<std::string, std::string> SplitApiVersion(const std::string& api_version) {
  const size_t slash = api_version.find('/');
  if (slash == std::string::npos) return {"", api_version};
  return {api_version.substr(0, slash), api_version.substr(slash + 1)};
}

// Where each of Berth's components keeps its own state.
inline constexpr const char* kSystemNamespace = "berth-system";

extern const Kind kConfigMap, kCrd, kLease, kNamespace, kNode, kPod, kPriorityClass, kSecret,
    kSelfSubjectAccessReview;

extern const Kind kBatchJob, kClusterRole, kDaemonSet, kDeployment, kEvent, kNetworkPolicy, kRole,
    kRoleBinding, kServiceAccount, kSubjectAccessReview, kTokenReview;

extern const Kind kCsiDriver, kCsiNode, kCsiStorageCapacity, kStorageClass, kPersistentVolume,
    kPersistentVolumeClaim, kPodDisruptionBudget, kReplicaSet, kReplicationController,
    kResourceClaim, kService, kStatefulSet;

extern const Kind kAddOnPlacementScore, kAddOnTemplate, kClusterManagementAddOn, kClusterManager,
    kManagedCluster, kManagedClusterAddOn, kManagedClusterSet, kManagedClusterSetBinding,
    kManifestWork, kPlacement, kPlacementDecision;

extern const Kind kAddOnDeploymentConfig, kClusterClaim, kManifestWorkReplicaSet;

extern const Kind kCommand, kHyperNode, kPodGroup, kQueue, kVolcanoJob;

extern const Kind kNodeMetric, kNodeSlo;

extern const Kind kFleetJob, kFleetQuery;

}  // namespace berth::api
