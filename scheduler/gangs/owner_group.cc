#include "scheduler/gangs/owner_group.h"

#include "api/gang_annotations.h"
#include "scheduler/ownership.h"

namespace berth::scheduler::gangs {

const api::Kind* AnnotatedKindOf(const PodRecord& record) {
  for (const api::Kind* kind :
       {&api::kBatchJob, &api::kReplicaSet, &api::kStatefulSet, &api::kDaemonSet}) {
    if (record.pod.controller.kind == kind->name && record.owner->api_version == kind->ApiVersion())
      return kind;
  }
  return nullptr;
}

std::string GroupKeyOf(const PodRecord& record) {
  return record.pod.ns + "/" + kGroupPrefix + record.owner->uid;
}

Result<Json> GroupOf(const PodRecord& record, const Json& owner) {
  const engine::Pod& pod = record.pod;
  BERTH_ASSIGN(Json group, api::GroupAskedBy(owner, pod));
  if (group.IsNull()) return group;
  group.At("metadata").At("name") = api::SplitKey(GroupKeyOf(record)).second;
  group.At("metadata").At("annotations").At(kOwnerGangMark) = "true";
  group.At("metadata")
      .At("ownerReferences")
      .Push({{"apiVersion", record.owner->api_version},
             {"kind", pod.controller.kind},
             {"name", pod.controller.name},
             {"uid", record.owner->uid},
             {"controller", true}});
  return group;
}

}  // namespace berth::scheduler::gangs
