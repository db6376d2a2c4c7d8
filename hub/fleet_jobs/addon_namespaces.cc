#include "hub/fleet_jobs/addon_namespaces.h"

#include "api/job_manifests.h"
#include "api/ocm_names.h"

namespace berth::hub {
namespace {

std::set<std::string> NamespacesOf(const ObjectPointer& work) {
  static const std::set<std::string> kSensitive{"Deployment", "DaemonSet", "StatefulSet",
                                                "ServiceAccount", "Secret"};
  std::set<std::string> namespaces;
  if (!work || api::Label(*work, api::kAddOnNameLabel).empty()) return namespaces;
  for (const Json& manifest : (*work)["spec"]["workload"]["manifests"].Items()) {
    const std::string& ns = api::Namespace(manifest);
    if (kSensitive.contains(manifest["kind"].Text()) && !api::IsReservedNamespace(ns))
      namespaces.insert(ns);
  }
  return namespaces;
}

}  // namespace

AddonNamespaces::AddonNamespaces(Cache& works,
                                 std::function<void(const std::string& ns)> on_change) {
  works.OnChange([this, on_change = std::move(on_change)](const ObjectPointer& before,
                                                          const ObjectPointer& after) {
    std::set<std::string> old = NamespacesOf(before);
    const std::set<std::string> present = NamespacesOf(after);
    if (old == present) return;
    const std::string& cluster = api::Namespace(after ? *after : *before);
    std::unique_lock lock(mutex_);
    for (const std::string& ns : present) clusters_[ns].insert(cluster);
    for (const std::string& ns : old) {
      clusters_[ns].extract(cluster);
      if (clusters_[ns].empty()) clusters_.erase(ns);
    }
    lock.unlock();
    old.insert(present.begin(), present.end());
    for (const std::string& ns : old) on_change(ns);
  });
}

std::set<std::string> AddonNamespaces::ClustersOf(const std::string& ns) const {
  const std::lock_guard lock(mutex_);
  const auto found = clusters_.find(ns);
  if (found == clusters_.end()) return {};
  return {found->second.begin(), found->second.end()};
}

}  // namespace berth::hub
