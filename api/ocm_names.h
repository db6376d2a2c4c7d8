// Labels, annotations, taints and conditions that Open Cluster Management defines.
#pragma once

namespace berth::api {

inline constexpr const char* kClusterSetLabel = "cluster.open-cluster-management.io/clusterset";
inline constexpr const char* kClusterNamespaceLabel = "open-cluster-management.io/cluster-name";
inline constexpr const char* kPlacementLabel = "cluster.open-cluster-management.io/placement";
inline constexpr const char* kAddOnNameLabel = "open-cluster-management.io/addon-name";

inline constexpr const char* kSchedulingDisabledAnnotation =
    "cluster.open-cluster-management.io/experimental-scheduling-disable";
inline constexpr const char* kDeletionOrphanAnnotation =
    "addon.open-cluster-management.io/deletion-orphan";

inline constexpr const char* kWorkFinalizer =
    "cluster.open-cluster-management.io/manifest-work-cleanup";

inline constexpr const char* kUnreachableTaint = "cluster.open-cluster-management.io/unreachable";
inline constexpr const char* kUnavailableTaint = "cluster.open-cluster-management.io/unavailable";

inline constexpr const char* kClusterAvailable = "ManagedClusterConditionAvailable";

}  // namespace berth::api
