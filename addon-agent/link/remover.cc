#include "addon-agent/link/remover.h"

#include "addon-agent/link/work_policy.h"
#include "api/object.h"
#include "kube/list_watch.h"

namespace berth::addon_agent {
namespace {

// How long the garbage collector is given to start on a deleted job's pods.
constexpr auto kCollectorPatience = 15s;

}  // namespace

Result<std::string> Remover::RemoveWork(const std::string& work, const Json& spec) {
  Deliveries deliveries = ledger_.Of(work);
  BERTH_TRY(NoteOrphans(spec, deliveries));
  BERTH_ASSIGN(const std::string remaining, Prune(work, spec, {}, deliveries));
  BERTH_TRY(ledger_.Save(work, remaining.empty() ? Deliveries() : deliveries));
  return remaining;
}

// The spec may have come to orphan something just before the work was deleted.
Status Remover::NoteOrphans(const Json& spec, Deliveries& deliveries) {
  for (const Json& manifest : spec["workload"]["manifests"].Items()) {
    const Result<kube::Ref> ref = Locate(discovery_, manifest);
    if (absl::IsNotFound(ref.status()) || absl::IsInvalidArgument(ref.status())) continue;
    BERTH_TRY(ref.status());
    if (const auto delivery = deliveries.find(ObjectId::Of(*ref)); delivery != deliveries.end()) {
      delivery->second.orphan = PolicyFor(spec, manifest, *ref).orphan;
    }
  }
  return {};
}

Result<std::string> Remover::Prune(const std::string& work, const Json& spec,
                                   const std::set<ObjectId>& kept, Deliveries& deliveries) {
  std::string remaining;
  // CRDs go last, once the work's own objects no longer keep them in use.
  for (const bool crds : {false, true}) {
    for (const auto& [id, delivery] : Deliveries(deliveries)) {
      if (kept.contains(id) || id.Is(api::kCrd) != crds) continue;
      // One object that is still going is enough to wait for.
      if (!remaining.empty() && deleted_.contains(delivery.uid)) continue;
      BERTH_ASSIGN(const bool gone,
                   Within(id.kind + " " + id.name, RemoveObject(work, spec, id, delivery)));
      if (!gone) {
        if (remaining.empty()) remaining = id.kind + " " + id.name;
        continue;
      }
      deleted_.erase(delivery.uid);
      deliveries.erase(id);
      // A later version of the work may list it again.
      if (delivery.once) deliveries[id] = {.settled_for = delivery.settled_for, .once = true};
    }
    if (!remaining.empty()) break;
  }
  return remaining;
}

Result<bool> Remover::RemoveObject(const std::string& work, const Json& spec, const ObjectId& id,
                                   const Delivery& delivery) {
  // Deleting a namespace would delete whatever others have put there.
  if (delivery.orphan || delivery.mark.empty() || id.Is(api::kNamespace)) return true;
  const Result<kube::ServedKind> served = discovery_.ResolveInGroup(id.group, id.kind);
  if (absl::IsNotFound(served.status())) return true;
  BERTH_TRY(served.status());
  const kube::Ref ref{served->kind, id.ns, id.name};
  BERTH_ASSIGN(Json live, client_.Find(ref));

  if (!live.IsNull() && delivery.Created(live) && !api::IsDeleting(live)) {
    if (PolicyFor(spec, live, ref).orphan) return true;
    if (const std::string heir = ledger_.Sharer(work, id); !heir.empty()) {
      Deliveries inherited = ledger_.Of(heir);
      inherited[id].mark = delivery.mark;
      inherited[id].uid = api::Uid(live);
      BERTH_TRY(ledger_.Save(heir, inherited));
      return true;
    }
    if (id.Is(api::kCrd)) {
      BERTH_ASSIGN(const bool in_use, HoldsObjects(live));
      if (in_use) return true;  // They would go with it.
    }
    BERTH_TRY(client_.Delete(served->kind, live));
    if (!delivery.uid.empty()) deleted_[delivery.uid] = Stopwatch::now();
    BERTH_ASSIGN(live, client_.Find(ref));
  }
  if (!live.IsNull() && delivery.Created(live)) return false;

  // A job must not start elsewhere while its pods still run here. No core kind is a job.
  if (!delivery.once || id.group.empty() || id.ns.empty() || delivery.uid.empty()) return true;
  BERTH_ASSIGN(const bool has_pods, HasPods(id.ns, delivery.uid));
  return !has_pods;
}

Result<bool> Remover::HoldsObjects(const Json& crd) {
  const Json& spec = crd["spec"];
  const api::Kind kind{spec["group"].Text(), spec["versions"].Find("served", "true")["name"].Text(),
                       "", spec["names"]["plural"].Text()};
  const Result<Json> list = client_.Call({.path = kube::Ref{kind}.Path() + "?limit=1"});
  if (absl::IsNotFound(list.status())) return true;  // It cannot be told.
  BERTH_TRY(list.status());
  return !(*list)["items"].Empty();
}

Result<bool> Remover::HasPods(const std::string& ns, const std::string& owner_uid) {
  const auto deleted = deleted_.try_emplace(owner_uid, Stopwatch::now()).first->second;
  const bool recent = Stopwatch::now() - deleted < kCollectorPatience;
  bool found = false;
  const auto look = [&](const Json& pod) {
    found |= (recent || api::IsDeleting(pod)) &&
             !pod["metadata"]["ownerReferences"].Find("uid", owner_uid).IsNull();
  };
  const kube::Subscription unfinished{api::kPod, ns,
                                      "status.phase!=Succeeded,status.phase!=Failed"};
  BERTH_TRY(kube::List(client_, unfinished, {}, look).status());
  return found;
}

}  // namespace berth::addon_agent
