#include "hub/rollout/writes.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "api/ocm_names.h"
#include "base/crypto.h"

namespace berth::hub::rollout {
namespace {

constexpr const char* kStampAnnotation = "berth.sh/rendered-sha256";
constexpr size_t kWritesAtOnce = 8;

Result<ObjectPointer> Share(Result<Json> written) {
  BERTH_TRY(written.status());
  return std::make_shared<const Json>(*std::move(written));
}

Json WithFrame(Json metadata, const Json& frame) {
  for (const char* field : {"labels", "annotations"}) {
    for (const auto& [key, value] : frame["metadata"][field].Members()) {
      metadata.At(field).At(key) = value;
      if (value.IsNull()) metadata.At(field).Erase(key);
    }
  }
  const Json& owners = frame["metadata"]["ownerReferences"];
  if (owners.IsNull()) return metadata;
  metadata.At("ownerReferences") = owners;
  if (owners.Empty()) metadata.Erase("ownerReferences");
  return metadata;
}

}  // namespace

WorkSpec::WorkSpec(Json spec) : spec_(std::move(spec)), hash_(Sha256Hex(spec_.Dump())) {}

// With the generation that the write gives, so that an edit by hand shows too.
std::string WorkSpec::Stamp(int64_t generation) const {
  return fmt::format("{}/{}", hash_, generation);
}

bool WorkSpec::IsIn(const Json& work) const {
  return api::Annotation(work, kStampAnnotation) == Stamp(api::Generation(work));
}

bool WorkSpec::WroteSome(const Json& work) {
  return !api::Annotation(work, kStampAnnotation).empty();
}

Result<ObjectPointer> WorkSpec::Write(kube::Client& client, const Json& frame,
                                      const ObjectPointer& present) const {
  const api::Kind& kind = api::kManifestWork;
  if (present && IsIn(*present)) {
    if (WithFrame((*present)["metadata"], frame) == (*present)["metadata"]) return present;
    return Share(client.PatchUnchanged(kind, *present, {{"metadata", frame["metadata"]}}));
  }
  Json work = present ? *present : api::NewObject(kind, api::Namespace(frame), api::Name(frame));
  Json& metadata = work.At("metadata") = WithFrame(work["metadata"], frame);
  metadata.At("annotations").At(kStampAnnotation) = Stamp(api::Generation(work) + 1);
  // The registry would add it with a second write, before which the link leaves the work alone.
  if (!present) metadata.At("finalizers") = Json::Array({api::kWorkFinalizer});
  work.At("spec") = spec_;
  if (!present) return Share(client.Create(kind, work));

  BERTH_ASSIGN(Json updated, client.Update(kind, work));
  if (IsIn(updated)) return Share(std::move(updated));
  const Json annotations{{kStampAnnotation, Stamp(api::Generation(updated))}};
  return Share(
      client.PatchUnchanged(kind, updated, {{"metadata", {{"annotations", annotations}}}}));
}

bool IsRefusal(const Status& status) {
  // etcd's limit on an object's size arrives as an internal error.
  return absl::IsInvalidArgument(status) || absl::IsPermissionDenied(status) ||
         absl::IsNotFound(status) || absl::StrContains(status.message(), "request is too large");
}

void Mark(kube::Client& client, const api::Kind& kind, const ObjectPointer& object,
          const Json& metadata, Writes& writes) {
  const auto has = [&](const char* field) {
    return std::ranges::all_of(metadata[field].Members(), [&](const JsonMember& entry) {
      return (*object)["metadata"][field][entry.key] == entry.value;
    });
  };
  if (has("labels") && has("annotations")) return;
  writes.emplace_back([&client, &kind, object, metadata] {
    return IgnoreNotFound(client.PatchUnchanged(kind, *object, {{"metadata", metadata}}).status());
  });
}

Status RunAll(const Writes& writes) {
  std::vector<Status> outcomes(writes.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t index = next++; index < writes.size(); index = next++) {
      outcomes[index] = writes[index]();
    }
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(writes.size(), kWritesAtOnce)) helpers.emplace_back(work);
  work();
  helpers.clear();
  Status first;
  for (const Status& outcome : outcomes) first.Update(outcome);
  return first;
}

}  // namespace berth::hub::rollout
