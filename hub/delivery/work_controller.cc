#include "hub/delivery/work_controller.h"

#include <absl/cleanup/cleanup.h>

#include "api/ocm_names.h"
#include "hub/delivery/work_status.h"
#include "hub/registry/authority.h"

namespace berth::hub {
namespace {

// A link applies a work only once it cannot go without the link's confirmation.
bool IsGuarded(const Json& work) {
  return api::HasFinalizer(work, api::kWorkFinalizer) || api::IsDeleting(work);
}

v1::WorkEvent EventFor(const std::string& name, const ObjectPointer& work) {
  v1::WorkEvent event;
  if (!work) {
    event.set_gone(name);
    return event;
  }
  v1::Work& sent = *event.mutable_work();
  sent.set_name(name);
  sent.set_uid(api::Uid(*work));
  sent.set_generation(api::Generation(*work));
  sent.set_spec_json((*work)["spec"].Dump());
  sent.set_deleting(api::IsDeleting(*work));
  sent.set_on_hold(!IsGuarded(*work));
  return event;
}

// Whether no link will ever confirm a removal.
bool IsBeyondReach(const ObjectPointer& cluster) {
  return !cluster || api::Annotation(*cluster, kJoinAnnotation).empty() ||
         (api::IsDeleting(*cluster) && !api::HasTrueCondition(*cluster, api::kClusterAvailable));
}

}  // namespace

WorkController::WorkController(kube::Client& client, Caches& caches)
    : Controller("work", 4, client, caches) {
  QueueChanges(caches.works, queue_);
  caches.clusters.OnTouch(
      [this](const Json& cluster) { QueueAll(caches_.works, queue_, api::Name(cluster) + "/"); });
  caches.works.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
    // A deletion moves the generation too.
    if (before && after && api::Uid(*before) == api::Uid(*after) &&
        api::Generation(*before) == api::Generation(*after) &&
        IsGuarded(*before) == IsGuarded(*after)) {
      return;
    }
    const Json& work = after ? *after : *before;
    Post(api::Namespace(work), api::Name(work));
  });
}

void WorkController::Post(const std::string& cluster, const std::string& work) {
  const std::lock_guard lock(mutex_);
  const auto [first, last] = streams_.equal_range(cluster);
  for (auto stream = first; stream != last; ++stream) stream->second->Post(work);
}

void WorkController::Stream(const std::string& cluster, const Channel& channel) {
  Mailbox<std::string> changed;
  std::unique_lock lock(mutex_);
  const auto subscription = streams_.emplace(cluster, &changed);
  lock.unlock();
  const absl::Cleanup unsubscribe = [&] {
    lock.lock();
    streams_.erase(subscription);
  };

  std::string registered;
  const auto send_registrations = [&] {
    v1::WorkEvent event;
    *event.mutable_registrations() = channel.registrations();
    const std::string bytes = event.SerializeAsString();
    return std::exchange(registered, bytes) == bytes || channel.send(event);
  };
  if (!send_registrations()) return;

  const std::string prefix = cluster + "/";
  for (const ObjectPointer& work : caches_.works.List(prefix)) {
    if (!channel.send(EventFor(api::Name(*work), work))) return;
  }
  v1::WorkEvent complete;
  complete.mutable_complete();
  if (!channel.send(complete)) return;
  for (auto names = changed.Take({}, 1s); channel.proceed(); names = changed.Take({}, 1s)) {
    for (const std::string& name : names) {
      const bool sent = name.empty()
                            ? send_registrations()
                            : channel.send(EventFor(name, caches_.works.Get(prefix + name)));
      if (!sent) return;
    }
  }
}

Status WorkController::Record(const std::string& cluster, const v1::WorkReport& report) {
  if (!caches_.works.Get(cluster + "/" + report.name())) return {};
  BERTH_ASSIGN(const Json work, client_.Find({api::kManifestWork, cluster, report.name()}));
  if (work.IsNull() || api::Uid(work) != report.uid() ||
      api::Generation(work) != report.generation()) {
    return {};  // A newer version is on its way to the link.
  }
  if (report.removed()) return api::IsDeleting(work) ? SetFinalizer(work, false) : Status();
  if (!report.remaining().empty()) {
    const api::Condition deleting{"Deleting", true, "WorkDeleting",
                                  "waiting for " + report.remaining() + " to go"};
    return client_.PatchStatus(api::kManifestWork, work,
                               {{"conditions", api::WithConditions(work, {deleting}, Now())}});
  }
  if (std::cmp_greater(report.manifests_size(),
                       work["spec"]["workload"]["manifests"].Items().size())) {
    return Invalid("the report has more manifests than the work");
  }
  return client_.PatchStatus(api::kManifestWork, work, WorkStatus(work, report, Now()));
}

kube::Outcome WorkController::Reconcile(const std::string& key) {
  const ObjectPointer work = caches_.works.Get(key);
  if (!work) return kube::Finished();
  if (!api::IsDeleting(*work)) {
    BERTH_TRY(SetFinalizer(*work, true));
    const std::optional<Time> expiry = ExpiryOf(*work);
    if (!expiry) return kube::Finished();
    if (const Duration left = *expiry - Now(); left > 0s) return kube::Next{left};
    return kube::Finished(client_.Delete(api::kManifestWork, *work));
  }
  if (!IsBeyondReach(caches_.clusters.Get(api::Namespace(*work)))) return kube::Finished();
  return kube::Finished(SetFinalizer(*work, false));
}

Status WorkController::SetFinalizer(const Json& work, bool wanted) {
  if (api::HasFinalizer(work, api::kWorkFinalizer) == wanted) return {};
  const Json patch = api::FinalizerPatch(work, api::kWorkFinalizer, wanted);
  return IgnoreNotFound(client_.PatchUnchanged(api::kManifestWork, work, patch).status());
}

}  // namespace berth::hub
