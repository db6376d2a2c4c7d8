#include "hub/registry/cluster_controller.h"

#include "api/ocm_names.h"
#include "hub/registry/authority.h"
#include "hub/registry/availability.h"
#include "hub/registry/cluster_facts.h"
#include "hub/registry/cluster_namespace.h"
#include "hub/registry/join_tokens.h"

namespace berth::hub {
namespace {

constexpr const char* kFinalizer = "cluster.open-cluster-management.io/api-resource-cleanup";
constexpr const char* kAccepted = "HubAcceptedManagedCluster";
constexpr const char* kLeaseName = "managed-cluster-lease";
constexpr Duration kLongestHeartbeatGap = 10s;

}  // namespace

ClusterController::ClusterController(kube::Client& client, Caches& caches)
    : Controller("cluster", 4, client, caches) {
  QueueChanges(caches.clusters, queue_);
}

Duration ClusterController::RecordHeartbeat(const std::string& cluster, const v1::Health& health) {
  const std::lock_guard lock(mutex_);
  Pulse& pulse = pulses_[cluster];
  pulse.heard = Stopwatch::now();
  pulse.problem = health.problem();
  if (health.has_facts()) pulse.facts = health.facts();
  queue_.Add(cluster);
  const ObjectPointer object = caches_.clusters.Get(cluster);
  return std::min(kLongestHeartbeatGap, LeaseDuration(object ? *object : Json()));
}

kube::Outcome ClusterController::Reconcile(const std::string& name) {
  const ObjectPointer cluster = caches_.clusters.Get(name);
  std::unique_lock lock(mutex_);
  if (!cluster) {
    pulses_.erase(name);
    return kube::Finished();
  }
  const Pulse pulse = pulses_[name];
  lock.unlock();

  const auto silence = std::chrono::floor<Duration>(Stopwatch::now() - pulse.heard);
  BERTH_TRY(SyncConditions(*cluster, pulse, silence));
  if (api::IsDeleting(*cluster)) return CleanUp(*cluster);
  BERTH_TRY(SyncSpec(*cluster));
  BERTH_TRY(RenewLease(*cluster, pulse));
  BERTH_TRY(SyncFacts(*cluster, pulse));
  if (silence >= Patience(*cluster)) return kube::Finished();
  return kube::Next{Patience(*cluster) - silence};
}

Status ClusterController::SyncSpec(const Json& cluster) {
  Json patch;
  if (!api::HasFinalizer(cluster, kFinalizer))
    patch = api::FinalizerPatch(cluster, kFinalizer, true);
  if (api::Label(cluster, api::kClusterSetLabel).empty()) {
    patch.At("metadata").At("labels").At(api::kClusterSetLabel) = "default";
  }
  const Json taints = TaintsFor(cluster, Now());
  if (!std::ranges::equal(taints.Items(), cluster["spec"]["taints"].Items())) {
    patch.At("spec").At("taints") = taints;
  }
  if (patch.IsNull()) return {};
  return IgnoreNotFound(client_.PatchUnchanged(api::kManagedCluster, cluster, patch).status());
}

Status ClusterController::SyncConditions(const Json& cluster, const Pulse& pulse,
                                         Duration silence) {
  std::vector<api::Condition> conditions;
  if (!cluster["spec"]["hubAcceptsClient"].IsTrue()) {
    conditions.push_back(
        {kAccepted, false, "HubClusterAdminDenied", "hubAcceptsClient is not set"});
  } else {
    const Status ensured = api::HasTrueCondition(cluster, kAccepted)
                               ? Status()
                               : EnsureClusterNamespace(client_, api::Name(cluster));
    if (!IsBadClusterName(ensured)) BERTH_TRY(ensured);
    conditions.push_back({kAccepted, ensured.ok(),
                          ensured.ok() ? "HubClusterAdminAccepted" : "NameNotUsable",
                          Message(ensured)});
  }
  if (pulse.problem) {
    conditions.push_back(
        {"ManagedClusterJoined", true, "ManagedClusterJoined", "its link has joined"});
  }
  if (pulse.facts) conditions.push_back(ClaimsCondition(*pulse.facts));
  if (const auto available = JudgeAvailability(cluster, pulse.problem, silence)) {
    conditions.push_back(*available);
  }
  return client_.PatchStatus(api::kManagedCluster, cluster,
                             {{"conditions", api::WithConditions(cluster, conditions, Now())}});
}

Status ClusterController::SyncFacts(const Json& cluster, const Pulse& pulse) {
  const Json patch = pulse.facts ? FactsPatch(cluster, *pulse.facts) : Json();
  if (patch.IsNull()) return {};
  return IgnoreNotFound(
      client_.PatchUnchanged(api::kManagedCluster, cluster, {{"status", patch}}, "status")
          .status());
}

// The hub itself goes by the heartbeats. The Lease shows them to people and to OCM's tools.
Status ClusterController::RenewLease(const Json& cluster, const Pulse& pulse) {
  if (!pulse.problem ||
      (pulse.lease_renewed && pulse.heard - *pulse.lease_renewed < LeaseDuration(cluster))) {
    return {};
  }
  Json lease = api::NewObject(api::kLease, api::Name(cluster), kLeaseName);
  lease.At("metadata").At("ownerReferences") = api::OwnedBy(api::kManagedCluster, cluster);
  lease.At("spec") = {{"holderIdentity", kLeaseName}, {"renewTime", FormatMicroTime(Now())}};
  BERTH_TRY(client_.Apply(api::kLease, lease).status());
  const std::lock_guard lock(mutex_);
  pulses_[api::Name(cluster)].lease_renewed = pulse.heard;
  return {};
}

kube::Outcome ClusterController::CleanUp(const Json& cluster) {
  if (!api::HasFinalizer(cluster, kFinalizer)) return kube::Finished();
  const std::string& name = api::Name(cluster);
  bool waiting = false;
  const auto empty = [&](const Cache& cache, const api::Kind& kind) {
    Status status;
    for (const ObjectPointer& object : cache.List(name + "/")) {
      waiting = true;
      if (!api::IsDeleting(*object)) status.Update(client_.Delete(kind, *object));
    }
    return status;
  };
  // A namespace that merely shares the cluster's name is someone else's.
  const Result<bool> owned = CheckClusterNamespace(client_, name);
  if (!IsBadClusterName(owned.status())) {
    BERTH_TRY(owned.status());
    BERTH_TRY(empty(caches_.installations, api::kManagedClusterAddOn));
    // Addons' pre-delete hooks need their works.
    if (!waiting) BERTH_TRY(empty(caches_.works, api::kManifestWork));
    if (!waiting) BERTH_TRY(empty(caches_.scores, api::kAddOnPlacementScore));
    if (waiting) return kube::Next{500ms};
    const kube::Ref lease{api::kLease, name, kLeaseName};
    BERTH_TRY(IgnoreNotFound(client_.Send({"DELETE", lease.Path()}).status()));
  }
  if (const std::string& join_id = api::Annotation(cluster, kJoinAnnotation); !join_id.empty()) {
    BERTH_TRY(RetireToken(client_, join_id));
  }
  const Json patch = api::FinalizerPatch(cluster, kFinalizer, false);
  return kube::Finished(
      IgnoreNotFound(client_.PatchUnchanged(api::kManagedCluster, cluster, patch).status()));
}

}  // namespace berth::hub
