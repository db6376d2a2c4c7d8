#include "scheduler/claims.h"

#include "api/object.h"
#include "api/storage.h"

namespace berth::scheduler {

Result<bool> Claims::Settle(const std::vector<engine::Binding>& gang) {
  bool all_ready = true;
  for (const engine::Binding& binding : gang) {
    for (const engine::VolumeChoice& choice : binding.pod->volume_choices) {
      if (ready_.contains(choice.claim)) continue;
      BERTH_ASSIGN(const bool ready,
                   Within("claim " + choice.claim, SettleVolume(binding, choice)));
      if (ready) ready_.insert(choice.claim);
      all_ready &= ready;
    }
  }
  if (!all_ready) return false;
  for (const engine::Binding& binding : gang) {
    for (const std::string& name : binding.pod->resource_claims)
      BERTH_TRY(Within("ResourceClaim " + name, Reserve(*binding.pod, name)));
  }
  return true;
}

Result<bool> Claims::SettleVolume(const engine::Binding& binding,
                                  const engine::VolumeChoice& choice) {
  BERTH_ASSIGN(const Json object,
               client_.Get({api::kPersistentVolumeClaim, binding.pod->ns, choice.claim}));
  Status ignored;
  const engine::VolumeClaim claim = api::DecodeVolumeClaim(object, ignored);
  const bool as_chosen =
      choice.volume.empty() ? claim.selected_node == binding.node : claim.volume == choice.volume;
  if (claim.bound)
    return as_chosen ? Result<bool>(true)
                     : Invalid("was bound to another volume, {}", claim.volume);
  if (!choice.volume.empty()) {
    BERTH_TRY(BindVolume(object, choice.volume));
    return false;
  }

  if (!as_chosen) {
    // A provisioner takes the annotation away to say that it cannot serve that node.
    if (!claim.selected_node.empty() || requested_.contains(choice.claim))
      return Invalid("cannot be provisioned on {}", binding.node);
    const Json patch{
        {"metadata", {{"annotations", {{api::kSelectedNodeAnnotation, binding.node}}}}}};
    BERTH_TRY(client_.PatchUnchanged(api::kPersistentVolumeClaim, object, patch).status());
  }
  requested_.insert(choice.claim);
  return false;
}

// Points the volume at the claim. Kubernetes' volume controller does the rest.
Status Claims::BindVolume(const Json& claim, const std::string& name) {
  BERTH_ASSIGN(const Json volume, client_.Get({api::kPersistentVolume, "", name}));
  if (const Json& holder = volume["spec"]["claimRef"]; !holder.IsNull()) {
    const bool ours = holder["namespace"].Text() == api::Namespace(claim) &&
                      holder["name"].Text() == api::Name(claim);
    return ours ? Status() : Invalid("the volume {} went to another claim", name);
  }
  const Json reference{{"apiVersion", "v1"},
                       {"kind", api::kPersistentVolumeClaim.name},
                       {"namespace", api::Namespace(claim)},
                       {"name", api::Name(claim)},
                       {"uid", api::Uid(claim)}};
  const Json patch{
      {"metadata", {{"annotations", {{"pv.kubernetes.io/bound-by-controller", "yes"}}}}},
      {"spec", {{"claimRef", reference}}}};
  return client_.PatchUnchanged(api::kPersistentVolume, volume, patch).status();
}

// The kubelet starts only a pod that its claims are reserved for.
Status Claims::Reserve(const engine::Pod& pod, const std::string& name) {
  BERTH_ASSIGN(const Json claim, client_.Get({api::kResourceClaim, pod.ns, name}));
  Json users = claim["status"]["reservedFor"];
  if (!users.Find("uid", pod.uid).IsNull()) return {};
  users.Push({{"resource", "pods"}, {"name", pod.name}, {"uid", pod.uid}});
  return client_.PatchStatus(api::kResourceClaim, claim, {{"reservedFor", users}});
}

}  // namespace berth::scheduler
