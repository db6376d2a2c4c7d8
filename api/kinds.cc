#include "api/kinds.h"

namespace berth::api {

constexpr const char* kAddOnGroup = "addon.open-cluster-management.io";
constexpr const char* kRbacGroup = "rbac.authorization.k8s.io";
constexpr const char* kClusterGroup = "cluster.open-cluster-management.io";

const Kind kConfigMap{"", "v1", "ConfigMap", "configmaps"};
const Kind kCrd{"apiextensions.k8s.io", "v1", "CustomResourceDefinition",
                "customresourcedefinitions"};
const Kind kLease{"coordination.k8s.io", "v1", "Lease", "leases"};
const Kind kNamespace{"", "v1", "Namespace", "namespaces"};
const Kind kNode{"", "v1", "Node", "nodes"};
const Kind kPod{"", "v1", "Pod", "pods"};
const Kind kPriorityClass{"scheduling.k8s.io", "v1", "PriorityClass", "priorityclasses"};
const Kind kSecret{"", "v1", "Secret", "secrets"};
const Kind kSelfSubjectAccessReview{"authorization.k8s.io", "v1", "SelfSubjectAccessReview",
                                    "selfsubjectaccessreviews"};

const Kind kBatchJob{"batch", "v1", "Job", "jobs"};
const Kind kClusterRole{kRbacGroup, "v1", "ClusterRole", "clusterroles"};
const Kind kDaemonSet{"apps", "v1", "DaemonSet", "daemonsets"};
const Kind kDeployment{"apps", "v1", "Deployment", "deployments"};
const Kind kEvent{"", "v1", "Event", "events"};
const Kind kNetworkPolicy{"networking.k8s.io", "v1", "NetworkPolicy", "networkpolicies"};
const Kind kRole{kRbacGroup, "v1", "Role", "roles"};
const Kind kRoleBinding{kRbacGroup, "v1", "RoleBinding", "rolebindings"};
const Kind kServiceAccount{"", "v1", "ServiceAccount", "serviceaccounts"};
const Kind kSubjectAccessReview{"authorization.k8s.io", "v1", "SubjectAccessReview",
                                "subjectaccessreviews"};
const Kind kTokenReview{"authentication.k8s.io", "v1", "TokenReview", "tokenreviews"};

const Kind kCsiDriver{"storage.k8s.io", "v1", "CSIDriver", "csidrivers"};
const Kind kCsiNode{"storage.k8s.io", "v1", "CSINode", "csinodes"};
const Kind kCsiStorageCapacity{"storage.k8s.io", "v1", "CSIStorageCapacity",
                               "csistoragecapacities"};
const Kind kStorageClass{"storage.k8s.io", "v1", "StorageClass", "storageclasses"};
const Kind kPersistentVolume{"", "v1", "PersistentVolume", "persistentvolumes"};
const Kind kPersistentVolumeClaim{"", "v1", "PersistentVolumeClaim", "persistentvolumeclaims"};
const Kind kPodDisruptionBudget{"policy", "v1", "PodDisruptionBudget", "poddisruptionbudgets"};
const Kind kReplicaSet{"apps", "v1", "ReplicaSet", "replicasets"};
const Kind kReplicationController{"", "v1", "ReplicationController", "replicationcontrollers"};
const Kind kResourceClaim{"resource.k8s.io", "v1", "ResourceClaim", "resourceclaims"};
const Kind kService{"", "v1", "Service", "services"};
const Kind kStatefulSet{"apps", "v1", "StatefulSet", "statefulsets"};

const Kind kAddOnPlacementScore{kClusterGroup, "v1alpha1", "AddOnPlacementScore",
                                "addonplacementscores"};
const Kind kAddOnTemplate{kAddOnGroup, "v1alpha1", "AddOnTemplate", "addontemplates"};
const Kind kClusterManagementAddOn{kAddOnGroup, "v1alpha1", "ClusterManagementAddOn",
                                   "clustermanagementaddons"};
const Kind kClusterManager{"operator.open-cluster-management.io", "v1", "ClusterManager",
                           "clustermanagers"};
const Kind kManagedCluster{kClusterGroup, "v1", "ManagedCluster", "managedclusters"};
const Kind kManagedClusterAddOn{kAddOnGroup, "v1alpha1", "ManagedClusterAddOn",
                                "managedclusteraddons"};
const Kind kManagedClusterSet{kClusterGroup, "v1beta2", "ManagedClusterSet", "managedclustersets"};
const Kind kManagedClusterSetBinding{kClusterGroup, "v1beta2", "ManagedClusterSetBinding",
                                     "managedclustersetbindings"};
const Kind kManifestWork{"work.open-cluster-management.io", "v1", "ManifestWork", "manifestworks"};
const Kind kPlacement{kClusterGroup, "v1beta1", "Placement", "placements"};
const Kind kPlacementDecision{kClusterGroup, "v1beta1", "PlacementDecision", "placementdecisions"};

const Kind kAddOnDeploymentConfig{kAddOnGroup, "v1alpha1", "AddOnDeploymentConfig",
                                  "addondeploymentconfigs"};
const Kind kClusterClaim{kClusterGroup, "v1alpha1", "ClusterClaim", "clusterclaims"};
const Kind kManifestWorkReplicaSet{"work.open-cluster-management.io", "v1alpha1",
                                   "ManifestWorkReplicaSet", "manifestworkreplicasets"};

const Kind kCommand{"bus.volcano.sh", "v1alpha1", "Command", "commands"};
const Kind kPodGroup{"scheduling.volcano.sh", "v1beta1", "PodGroup", "podgroups"};
const Kind kQueue{"scheduling.volcano.sh", "v1beta1", "Queue", "queues"};
const Kind kHyperNode{"topology.volcano.sh", "v1alpha1", "HyperNode", "hypernodes"};
const Kind kVolcanoJob{"batch.volcano.sh", "v1alpha1", "Job", "jobs"};

const Kind kNodeMetric{"slo.koordinator.sh", "v1alpha1", "NodeMetric", "nodemetrics"};
const Kind kNodeSlo{"slo.koordinator.sh", "v1alpha1", "NodeSLO", "nodeslos"};

const Kind kFleetJob{"berth.sh", "v1alpha1", "FleetJob", "fleetjobs"};
const Kind kFleetQuery{"berth.sh", "v1alpha1", "FleetQuery", "fleetqueries"};

}  // namespace berth::api
