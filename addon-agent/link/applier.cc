#include "addon-agent/link/applier.h"

#include "api/object.h"
#include "base/crypto.h"

namespace berth::addon_agent {
namespace {

ObjectId IdOf(const kube::Ref& ref) { return {ref.kind.group, ref.kind.name, ref.ns, ref.name}; }

bool Is(const api::Kind& kind, const ObjectId& id) {
  return id.group == kind.group && id.kind == kind.name;
}

// Lets a manifest be pasted from `kubectl get -o yaml`.
void DropServerFields(Json& manifest, const kube::Ref& ref) {
  manifest.Erase("status");
  Json& metadata = manifest.At("metadata");
  for (const char* field :
       {"uid", "resourceVersion", "creationTimestamp", "generation", "managedFields"}) {
    metadata.Erase(field);
  }
  if (ref.ns.empty()) metadata.Erase("namespace");
}

void Describe(const Json& manifest, v1::ManifestReport& report) {
  const auto [group, version] = api::SplitApiVersion(manifest["apiVersion"].Text());
  report.set_group(group);
  report.set_version(version);
  report.set_kind(manifest["kind"].Text());
  report.set_ns(api::Namespace(manifest));
  report.set_name(api::Name(manifest));
}

}  // namespace

v1::WorkReport Applier::Apply(const v1::Work& work) {
  v1::WorkReport report;
  const Result<Json> spec = Json::Parse(work.spec_json());
  if (const Status valid = spec.ok() ? CheckSupported(*spec) : spec.status(); !valid.ok()) {
    report.set_problem(Message(valid));
    return report;
  }
  for (const std::string& field : IgnoredFields(*spec)) report.add_ignored_fields(field);
  const Json& manifests = (*spec)["workload"]["manifests"];
  for (const Json& manifest : manifests.Items()) Describe(manifest, *report.add_manifests());

  Deliveries deliveries = ledger_.Of(work.name());
  std::set<ObjectId> wanted;
  bool all_applied = true;
  for (const size_t index : ApplyOrder(manifests)) {
    const Json& manifest = manifests.Items()[index];
    v1::ManifestReport& result = *report.mutable_manifests(static_cast<int>(index));
    const Result<kube::Ref> ref = Locate(manifest);
    Status status = ref.status();
    if (ref.ok()) {
      result.set_resource(ref->kind.plural);
      status = wanted.insert(IdOf(*ref)).second
                   ? ApplyObject(work.name(), manifest, *ref, PolicyFor(*spec, manifest, *ref),
                                 deliveries)
                   : Invalid("is listed twice");
    }
    result.set_problem(Message(status));
    all_applied &= status.ok();
  }

  // A manifest that failed may be the replacement of one that would be removed.
  Status status = all_applied ? Prune(work.name(), *spec, wanted, deliveries) : Status();
  status.Update(ledger_.Save(work.name(), deliveries));
  report.set_problem(Message(status));
  return report;
}

Status Applier::Remove(const std::string& work, const Json& spec) {
  Deliveries deliveries = ledger_.Of(work);
  // The spec may have come to orphan something just before the work was deleted.
  for (const Json& manifest : spec["workload"]["manifests"].Items()) {
    const Result<kube::Ref> ref = Locate(manifest);
    if (absl::IsNotFound(ref.status()) || absl::IsInvalidArgument(ref.status())) continue;
    BERTH_TRY(ref.status());
    const auto delivery = deliveries.find(IdOf(*ref));
    if (delivery != deliveries.end())
      delivery->second.orphan = PolicyFor(spec, manifest, *ref).orphan;
  }
  BERTH_TRY(Prune(work, spec, {}, deliveries));
  return ledger_.Save(work, {});
}

Status Applier::Prune(const std::string& work, const Json& spec, const std::set<ObjectId>& kept,
                      Deliveries& deliveries) {
  // CRDs go last, once the work's own objects no longer keep them in use.
  for (const bool crds : {false, true}) {
    for (const auto& [id, delivery] : Deliveries(deliveries)) {
      if (kept.contains(id) || Is(api::kCrd, id) != crds) continue;
      BERTH_TRY(RemoveObject(work, spec, id, delivery));
      deliveries.erase(id);
    }
  }
  return {};
}

Result<kube::Ref> Applier::Locate(const Json& manifest) {
  if (manifest["apiVersion"].Text().empty() || manifest["kind"].Text().empty() ||
      api::Name(manifest).empty()) {
    return Invalid("needs apiVersion, kind and metadata.name");
  }
  BERTH_ASSIGN(const kube::ServedKind served,
               discovery_.Resolve(manifest["apiVersion"].Text(), manifest["kind"].Text()));
  if (served.namespaced && api::Namespace(manifest).empty())
    return Invalid("needs metadata.namespace");
  return kube::Ref{served.kind, served.namespaced ? api::Namespace(manifest) : "",
                   api::Name(manifest)};
}

Status Applier::ApplyObject(const std::string& work, Json manifest, const kube::Ref& ref,
                            const ObjectPolicy& policy, Deliveries& deliveries) {
  BERTH_ASSIGN(const Json live, client_.Find(ref));
  Delivery& delivery = deliveries[IdOf(ref)];
  delivery.orphan = policy.orphan;
  if (!live.IsNull() && delivery.Created(live)) delivery.uid = api::Uid(live);
  if (policy.strategy == ObjectPolicy::Strategy::kReadOnly) {
    delivery.orphan = true;
    return live.IsNull() ? Invalid("is ReadOnly, and does not exist") : Status();
  }
  if (api::IsDeleting(live)) return Invalid("is being deleted");
  const bool create_only = policy.strategy == ObjectPolicy::Strategy::kCreateOnly;
  DropServerFields(manifest, ref);
  const auto set_mark = [&](const std::string& mark) {
    if (!mark.empty())
      manifest.At("metadata").At("annotations").At(Delivery::kMarkAnnotation) = mark;
  };

  if (!live.IsNull()) {
    if (create_only) return {};
    set_mark(api::Annotation(live, Delivery::kMarkAnnotation));
    // Fails if the object has just gone, rather than create one that is not on record.
    manifest.At("metadata").At("uid") = api::Uid(live);
    return client_.Apply(ref.kind, manifest, policy.field_manager, policy.force).status();
  }

  if (!ref.ns.empty()) BERTH_TRY(EnsureNamespace(ref.ns));
  if (delivery.mark.empty() || !delivery.uid.empty()) delivery = {RandomHex(8), "", policy.orphan};
  BERTH_TRY(ledger_.Save(work, deliveries));
  set_mark(delivery.mark);
  if (create_only) {
    BERTH_ASSIGN(const Json created, client_.Create(ref.kind, manifest));
    delivery.uid = api::Uid(created);
    return {};
  }
  BERTH_ASSIGN(const auto applied,
               client_.Apply(ref.kind, manifest, policy.field_manager, policy.force));
  if (applied.created) {
    delivery.uid = api::Uid(applied.object);
  } else {
    delivery.mark.clear();  // Someone else was a moment quicker.
  }
  return {};
}

Status Applier::EnsureNamespace(const std::string& name) {
  BERTH_ASSIGN(const Json present, client_.Find({api::kNamespace, "", name}));
  if (!present.IsNull()) return {};
  return client_.Create(api::kNamespace, api::NewObject(api::kNamespace, "", name)).status();
}

Status Applier::RemoveObject(const std::string& work, const Json& spec, const ObjectId& id,
                             const Delivery& delivery) {
  // Deleting a namespace would delete whatever others have put there.
  if (delivery.orphan || delivery.mark.empty() || Is(api::kNamespace, id)) return {};
  const Result<kube::ServedKind> served = discovery_.ResolveInGroup(id.group, id.kind);
  if (!served.ok()) return IgnoreNotFound(served.status());
  const kube::Ref ref{served->kind, id.ns, id.name};
  BERTH_ASSIGN(const Json live, client_.Find(ref));
  if (live.IsNull() || !delivery.Created(live) || PolicyFor(spec, live, ref).orphan) return {};

  if (const std::string heir = ledger_.Sharer(work, id); !heir.empty()) {
    Deliveries inherited = ledger_.Of(heir);
    inherited[id] = {delivery.mark, api::Uid(live), inherited[id].orphan};
    return ledger_.Save(heir, inherited);
  }
  if (Is(api::kCrd, id)) {
    BERTH_ASSIGN(const bool in_use, HoldsObjects(live));
    if (in_use) return {};  // They would go with it.
  }
  return Within(id.kind + " " + id.name, client_.Delete(served->kind, live));
}

Result<bool> Applier::HoldsObjects(const Json& crd) {
  const Json& spec = crd["spec"];
  const api::Kind kind{spec["group"].Text(), spec["versions"].Find("served", "true")["name"].Text(),
                       "", spec["names"]["plural"].Text()};
  const Result<Json> list = client_.Call({.path = kube::Ref{kind}.Path() + "?limit=1"});
  if (absl::IsNotFound(list.status())) return true;  // It cannot be told.
  BERTH_TRY(list.status());
  return !(*list)["items"].Empty();
}

}  // namespace berth::addon_agent
