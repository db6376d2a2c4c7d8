#include "hub/registry/cluster_namespace.h"

#include "api/object.h"
#include "api/ocm_names.h"

namespace berth::hub {

Result<bool> CheckClusterNamespace(kube::Client& client, const std::string& cluster) {
  if (!api::IsDnsLabel(cluster)) {
    return Invalid("\"{}\" is not a cluster name: use up to 63 of a-z, 0-9 and inner hyphens",
                   cluster);
  }
  BERTH_ASSIGN(const Json present, client.Find({api::kNamespace, "", cluster}));
  if (present.IsNull()) return false;
  if (api::Label(present, api::kClusterNamespaceLabel) == cluster) return true;
  return Error(
      Code::kFailedPrecondition,
      "the hub already has a namespace {}, which is not that cluster's: choose another name",
      cluster);
}

Status EnsureClusterNamespace(kube::Client& client, const std::string& cluster) {
  BERTH_ASSIGN(const bool exists, CheckClusterNamespace(client, cluster));
  if (exists) return {};
  Json made = api::NewObject(api::kNamespace, "", cluster);
  made.At("metadata").At("labels").At(api::kClusterNamespaceLabel) = cluster;
  return client.Create(api::kNamespace, made).status();
}

}  // namespace berth::hub
