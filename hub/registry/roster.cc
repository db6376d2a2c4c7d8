#include "hub/registry/roster.h"

#include "hub/registry/authority.h"
#include "hub/registry/cluster_namespace.h"
#include "hub/registry/join_tokens.h"

namespace berth::hub {
namespace {

constexpr const char* kRecordType = "berth.sh/member";

std::string RecordName(const std::string& cluster) { return "berth-member-" + cluster; }

// A cluster that OCM has removed and registered again is another one.
bool Describes(const Json& record, const Json& cluster) {
  return api::SecretValue(record, "cluster-uid") == api::Uid(cluster);
}

}  // namespace

std::string OwnRoster::JoinOf(const Json& cluster) const {
  return api::Annotation(cluster, kJoinAnnotation);
}

Status OwnRoster::Enter(const std::string& cluster, const std::string& join_id) {
  BERTH_TRY(EnsureClusterNamespace(client_, cluster));
  BERTH_ASSIGN(const Json present, client_.Find({api::kManagedCluster, "", cluster}));
  if (api::IsDeleting(present)) {
    return Error(Code::kUnavailable, "the earlier cluster {} is still being removed", cluster);
  }
  const std::string earlier = JoinOf(present);
  if (earlier == join_id) return {};  // A repeat must not undo a denial that came in between.
  if (!earlier.empty()) BERTH_TRY(RetireToken(client_, earlier));

  Json wanted = api::NewObject(api::kManagedCluster, "", cluster);
  wanted.At("metadata").At("annotations").At(kJoinAnnotation) = join_id;
  wanted.At("spec").At("hubAcceptsClient") = true;
  return (present.IsNull() ? client_.Create(api::kManagedCluster, wanted)
                           : client_.PatchUnchanged(api::kManagedCluster, present, wanted))
      .status();
}

GuestRoster::GuestRoster(kube::Client& client)
    : client_(client),
      records_(client, {api::kSecret, api::kSystemNamespace, std::string("type=") + kRecordType}) {}

std::string GuestRoster::JoinOf(const Json& cluster) const {
  const ObjectPointer record =
      records_.Get(fmt::format("{}/{}", api::kSystemNamespace, RecordName(api::Name(cluster))));
  return record && Describes(*record, cluster) ? api::SecretValue(*record, "join-id") : "";
}

Status GuestRoster::Enter(const std::string& cluster, const std::string& join_id) {
  BERTH_ASSIGN(const Json present, client_.Find({api::kManagedCluster, "", cluster}));
  if (present.IsNull() || api::IsDeleting(present)) {
    return Error(Code::kUnavailable, "this hub runs OCM, with which cluster {} must register first",
                 cluster);
  }
  BERTH_ASSIGN(const Json known,
               client_.Find({api::kSecret, api::kSystemNamespace, RecordName(cluster)}));
  const std::string earlier = api::SecretValue(known, "join-id");
  if (earlier == join_id) return {};  // A repeat must not pass to a successor of the cluster.
  if (!earlier.empty()) BERTH_TRY(RetireToken(client_, earlier));

  Json record = api::NewSecret(
      RecordName(cluster),
      {{"cluster", cluster}, {"cluster-uid", api::Uid(present)}, {"join-id", join_id}});
  record.At("type") = kRecordType;
  return client_.Apply(api::kSecret, record).status();
}

Status GuestRoster::Sweep() {
  for (const ObjectPointer& record : records_.List()) {
    const std::string name = api::SecretValue(*record, "cluster");
    BERTH_ASSIGN(const Json cluster, client_.Find({api::kManagedCluster, "", name}));
    if (!cluster.IsNull()) continue;
    BERTH_TRY(RetireToken(client_, api::SecretValue(*record, "join-id")));
    BERTH_TRY(client_.Delete(api::kSecret, *record));
  }
  return {};
}

}  // namespace berth::hub
