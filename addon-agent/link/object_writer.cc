#include "addon-agent/link/object_writer.h"

#include <algorithm>

#include "api/object.h"
#include "base/crypto.h"

namespace berth::addon_agent {
namespace {

// The server moves stringData into data, where no apply owns the keys and so none can drop them.
void FoldStringData(Json& secret) {
  const Json texts = secret["stringData"];
  for (const auto& [key, text] : texts.Members()) {
    if (text.kind() != Json::Kind::kString) continue;  // The server names the mistake.
    secret.At("data").At(key) = ToBase64(text.Text());
    secret.At("stringData").Erase(key);
  }
  if (secret["stringData"].Empty()) secret.Erase("stringData");
}

// So that ignoreFields may name a Secret's key as its manifest does.
Json WithStringData(Json live, const kube::Ref& ref) {
  if (!ObjectId::Of(ref).Is(api::kSecret)) return live;
  for (const auto& [key, encoded] : live["data"].Map()) {
    live.At("stringData").At(key) = FromBase64(encoded).value_or("");
  }
  return live;
}

// Dropping the server's own fields lets a manifest be pasted from `kubectl get -o yaml`.
Json Prepare(Json manifest, const kube::Ref& ref, const std::string& mark) {
  manifest.Erase("status");
  if (ObjectId::Of(ref).Is(api::kSecret)) FoldStringData(manifest);
  Json& metadata = manifest.At("metadata");
  for (const char* field :
       {"uid", "resourceVersion", "creationTimestamp", "generation", "managedFields"}) {
    metadata.Erase(field);
  }
  if (ref.ns.empty()) metadata.Erase("namespace");
  if (!mark.empty()) metadata.At("annotations").At(Delivery::kMarkAnnotation) = mark;
  return manifest;
}

std::string HashOf(const Target& target) {
  return target.policy.ignore_fields.Empty() ? "" : Sha256Hex(target.manifest.Dump());
}

// Whether a request that failed so has certainly changed nothing.
bool WasRefused(const Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsPermissionDenied(status) ||
         absl::IsUnauthenticated(status) || absl::IsNotFound(status) ||
         absl::IsAlreadyExists(status) || absl::IsAborted(status);
}

}  // namespace

Result<Json> ObjectWriter::Create(const Target& target) {
  const auto& [manifest, ref, policy] = target;
  if (policy.strategy == ObjectPolicy::Strategy::kCreateOnce) return CreateOnce(target);
  if (!ref.ns.empty()) BERTH_TRY(PrepareNamespace(ref.ns));

  Delivery& delivery = deliveries_[ObjectId::Of(ref)];
  if (delivery.mark.empty() || !delivery.uid.empty()) delivery = {RandomHex(8), "", policy.orphan};
  delivery.applied_hash = HashOf(target);
  BERTH_TRY(ledger_.Save(work_, deliveries_));
  const Json marked = Prepare(manifest, ref, delivery.mark);
  if (policy.strategy == ObjectPolicy::Strategy::kCreateOnly) {
    BERTH_ASSIGN(Json created, client_.Create(ref.kind, marked));
    delivery.uid = api::Uid(created);
    return created;
  }
  BERTH_ASSIGN(auto applied, client_.Apply(ref.kind, marked, policy.field_manager, policy.force));
  if (applied.created) {
    delivery.uid = api::Uid(applied.object);
  } else {
    delivery.mark.clear();  // Someone else was a moment quicker.
  }
  return std::move(applied.object);
}

Status ObjectWriter::Try(const Target& target) {
  const kube::Ref& ref = target.ref;
  if (!ref.ns.empty()) BERTH_TRY(PrepareNamespace(ref.ns));
  const std::string path = kube::Ref{ref.kind, ref.ns}.Path() + "?dryRun=All";
  return client_.Send({"POST", path, Prepare(target.manifest, ref, RandomHex(8)).Dump()}).status();
}

Result<Json> ObjectWriter::CreateOnce(const Target& target) {
  const kube::Ref& ref = target.ref;
  const std::string mark = RandomHex(8);
  const Json marked = Prepare(target.manifest, ref, mark);
  const ObjectId id = ObjectId::Of(ref);
  deliveries_[id] = {mark, "", target.policy.orphan, work_uid_, /*once=*/true};
  const Status recorded = ledger_.Save(work_, deliveries_);
  Result<Json> created = recorded.ok() ? client_.Create(ref.kind, marked) : recorded;
  if (created.ok()) {
    deliveries_[id].uid = api::Uid(*created);
  } else if (!recorded.ok() || WasRefused(created.status())) {
    deliveries_.erase(id);
  }
  return created;
}

Result<Json> ObjectWriter::Update(const Target& target, const Json& live) {
  const auto& [manifest, ref, policy] = target;
  Delivery& delivery = deliveries_[ObjectId::Of(ref)];
  const std::string hash = HashOf(target);
  BERTH_ASSIGN(Json wanted,
               KeepIgnoredFields(policy.ignore_fields, manifest, WithStringData(live, ref),
                                 hash == delivery.applied_hash));
  wanted = Prepare(std::move(wanted), ref, api::Annotation(live, Delivery::kMarkAnnotation));
  Json& metadata = wanted.At("metadata");
  // Fails if the object has just gone, rather than create one that is not on record.
  metadata.At("uid") = api::Uid(live);
  // Values taken from the object must not overwrite newer ones.
  if (!hash.empty()) metadata.At("resourceVersion") = live["metadata"]["resourceVersion"];
  BERTH_ASSIGN(auto applied, client_.Apply(ref.kind, wanted, policy.field_manager, policy.force));
  delivery.applied_hash = hash;
  return std::move(applied.object);
}

// Jobs come from a hub's tenants, who must not get privileged pods by naming a new namespace.
Status ObjectWriter::PrepareNamespace(const std::string& name) {
  const bool for_jobs = std::ranges::any_of(manifests_.Items(), [&](const Json& manifest) {
    return IsCreateOnce(manifest) && api::Namespace(manifest) == name;
  });
  return EnsureNamespace(
      client_, name,
      for_jobs ? StringMap{{"pod-security.kubernetes.io/enforce", "baseline"}} : StringMap());
}

Status EnsureNamespace(kube::Client& client, const std::string& name, const StringMap& labels) {
  BERTH_ASSIGN(const Json present, client.Find({api::kNamespace, "", name}));
  if (!present.IsNull()) return {};
  Json made = api::NewObject(api::kNamespace, "", name);
  made.At("metadata").At("labels") = labels;
  const Status status = client.Create(api::kNamespace, made).status();
  return absl::IsAlreadyExists(status) ? Status() : status;
}

}  // namespace berth::addon_agent
