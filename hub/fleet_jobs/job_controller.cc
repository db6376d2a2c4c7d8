#include "hub/fleet_jobs/job_controller.h"

#include "api/fleet_job.h"
#include "api/ocm_names.h"
#include "hub/fleet_jobs/job_work.h"

namespace berth::hub {
namespace {

constexpr const char* kFinalizer = "berth.sh/fleet-job";
// How often a cluster's report is looked at, while a withdrawal waits for it.
constexpr auto kLookPeriod = 1s;
constexpr size_t kMostWithdrawalsKept = 10;

class JobController : public Controller {
 public:
  JobController(Assembly& hub, FleetJobs& jobs)
      : Controller("FleetJob", 8, hub.client, hub.caches),
        jobs_(jobs),
        dispatch_(hub.dispatch),
        beside_ocm_(hub.beside_ocm) {
    QueueChanges(jobs.cache, queue_);
    caches_.works.OnTouch([this](const Json& work) {
      if (const std::string& key = api::Annotation(work, kFleetJobAnnotation); !key.empty())
        queue_.Add(key);
    });
    dispatch_.Register(api::kFleetJob, {std::bind_front(&FleetJobs::File, &jobs),
                                        [this](const std::string& key) { queue_.Add(key); }});
  }

 private:
  kube::Outcome Reconcile(const std::string& key) override {
    const ObjectPointer job = jobs_.cache.Get(key);
    if (!job) return kube::Finished();
    const Json& status = (*job)["status"];
    if (api::IsDeleting(*job)) return kube::Finished(Clear(*job));
    if (!status["finishedAt"].IsNull()) return Expire(*job);
    if (status["cluster"].Empty()) return kube::Finished(Place(*job));
    if (!status["withdrawingSince"].IsNull()) return Withdraw(*job);
    return status["delivered"].IsTrue() ? Watch(*job) : kube::Finished(Deliver(*job));
  }

  Status Place(const Json& job) {
    const Json seen{{"observedGeneration", api::Generation(job)}, {"attempt", api::AttemptOf(job)}};
    const Result<engine::Application> application = jobs_.ApplicationOf(job);
    // Not final: the spec can still be mended.
    if (!application.ok())
      return Say(job, "Failed", "Invalid", Message(application.status()), seen);
    const std::optional<engine::Award> award = AwardOf(job);
    if (!award) return {};
    if (award->bookings.empty()) {
      return Say(job, "Pending", "NoCluster",
                 award->problem.ok() ? award->decision.message : Message(award->problem), seen);
    }

    Result<Json> guarded = job;
    if (!api::HasFinalizer(job, kFinalizer))
      guarded =
          client_.PatchUnchanged(api::kFleetJob, job, api::FinalizerPatch(job, kFinalizer, true));
    if (!guarded.ok()) return IgnoreNotFound(guarded.status());
    const auto& [cluster, booking] = *award->bookings.begin();
    Json placed = seen;
    placed.At("cluster") = cluster;
    placed.At("startBy") = FormatMicroTime(booking.until);
    return Say(*guarded, "Placed", "Delivering", "on its way to the cluster", placed);
  }

  Status Deliver(const Json& job) {
    // An outdated copy could be of an attempt that has come and gone.
    BERTH_ASSIGN(const Json live, client_.Find(kube::RefOf(api::kFleetJob, job)));
    if (live["metadata"]["resourceVersion"] != job["metadata"]["resourceVersion"]) return {};
    BERTH_ASSIGN(const Json work, client_.Find(WorkRef(job)));
    if (work.IsNull()) {
      const std::string& cluster = job["status"]["cluster"].Text();
      const Result<engine::Application> application = jobs_.ApplicationOf(job);
      const bool barred = application.ok() && application->barred.contains(cluster) &&
                          application->barred.at(cluster).until > Now();
      if (!application.ok() || barred || !IsMember(cluster) || Now() >= api::DeadlineOf(job) ||
          job["status"]["observedGeneration"].Integer() != api::Generation(job))
        return TryAgain(job, "it could not be sent in time");
      const Status sent = client_.Create(api::kManifestWork, WorkOf(job, beside_ocm_)).status();
      if (absl::IsInvalidArgument(sent))
        return Finish(job, "Failed", "NotDelivered", Message(sent));
      BERTH_TRY(sent);
    }
    return Say(job, "Placed", "Starting", "waiting for its pods to start", {{"delivered", true}});
  }

  kube::Outcome Watch(const Json& job) {
    const kube::Ref ref = WorkRef(job);
    const ObjectPointer work = caches_.works.Get(ref.ns + "/" + ref.name);
    if (!work) {
      BERTH_ASSIGN(const Json live, client_.Find(ref));
      if (!live.IsNull()) return kube::Finished();
      // It may have run there, so it is not placed again.
      return kube::Finished(Finish(job, "Failed", "WorkDeleted",
                                   "its ManifestWork was deleted, or its cluster was removed"));
    }

    const Progress progress = ProgressOf(*work);
    const std::string trouble =
        progress.first_failure.empty() ? progress.delivery_problem : progress.first_failure;
    if (progress.Ended()) {
      return kube::Finished(progress.succeeded == progress.all
                                ? Finish(job, "Succeeded", "Succeeded", "")
                                : Finish(job, "Failed", "Failed", trouble));
    }
    if (beside_ocm_) BERTH_TRY(StopRepairs(*work));
    if (HasStarted(job) || progress.started) {
      return kube::Finished(
          Say(job, "Running", "Running", trouble,
              {{"startedAt", job["status"]["startedAt"].TextOr(FormatTime(Now()))}}));
    }
    if (progress.invalid) {
      BERTH_TRY(Finish(job, "Failed", "NotDelivered", trouble));
      return kube::Finished(client_.Delete(api::kManifestWork, *work));
    }

    const Time deadline = api::DeadlineOf(job);
    if (Now() < deadline) {
      BERTH_TRY(Say(job, "Placed", "Starting",
                    trouble.empty() ? "waiting for its pods to start" : trouble));
      return kube::Next{deadline - Now()};
    }
    const std::optional<engine::ClaimedPods> pods = PodsReportedAfter(job, deadline);
    if (pods && pods->Bound() + pods->finished == 0) {
      return kube::Finished(
          Say(job, "Placed", "Withdrawing",
              "it did not start in time" + (trouble.empty() ? "" : ": " + trouble),
              {{"withdrawingSince", FormatMicroTime(Now())}}));
    }
    BERTH_TRY(Say(job, "Placed", "Overdue", "waiting to hear from the cluster whether it started"));
    return kube::Next{kLookPeriod};
  }

  kube::Outcome Withdraw(const Json& job) {
    const Json& status = job["status"];
    if (status["startedAt"].IsNull() && HasStarted(job)) {
      return kube::Finished(Say(job, "Placed", "Withdrawing", status["message"].Text(),
                                {{"startedAt", FormatTime(Now())}}));
    }
    BERTH_ASSIGN(const bool gone, RemoveWork(job));
    if (!gone) return kube::Finished();
    if (!status["startedAt"].IsNull()) {
      return kube::Finished(
          Finish(job, "Failed", "StartedLate",
                 "it started while it was being withdrawn, so it is not run again"));
    }
    if (!IsMember(status["cluster"].Text())) {
      return kube::Finished(Finish(job, "Failed", "ClusterRemoved",
                                   "its cluster was removed without confirming the withdrawal"));
    }
    const std::optional<engine::ClaimedPods> pods =
        PodsReportedAfter(job, ParseTime(status["withdrawingSince"].Text()).value_or(Time()));
    if (!pods || pods->Bound() + pods->waiting > 0) return kube::Next{kLookPeriod};
    return kube::Finished(TryAgain(job, status["message"].Text()));
  }

  Status TryAgain(const Json& job, const std::string& why) {
    const Json& status = job["status"];
    const std::span<const Json> earlier = status["withdrawals"].Items();
    Json withdrawals;
    for (const Json& kept : earlier.last(std::min(earlier.size(), kMostWithdrawalsKept - 1)))
      withdrawals.Push(kept);
    withdrawals.Push(
        {{"cluster", status["cluster"]}, {"time", FormatTime(Now())}, {"message", why}});
    return Say(job, "Pending", "Withdrawn", why,
               {{"attempt", api::AttemptOf(job) + 1},
                {"withdrawals", withdrawals},
                {"cluster", Json()},
                {"startBy", Json()},
                {"delivered", Json()},
                {"withdrawingSince", Json()}});
  }

  Status Finish(const Json& job, const char* phase, const char* reason,
                const std::string& message) {
    return Say(job, phase, reason, message, {{"finishedAt", FormatTime(Now())}});
  }

  kube::Outcome Expire(const Json& job) {
    const std::optional<Duration> lifetime = api::SecondsIn(job["spec"]["ttlSecondsAfterFinished"]);
    const std::optional<Time> finished = ParseTime(job["status"]["finishedAt"].Text());
    if (!lifetime || !finished) return kube::Finished();
    if (const Duration left = *finished + *lifetime - Now(); left > 0s) return kube::Next{left};
    return kube::Finished(client_.Delete(api::kFleetJob, job));
  }

  Status Clear(const Json& job) {
    if (!api::HasFinalizer(job, kFinalizer)) return {};
    BERTH_ASSIGN(const bool gone, job["status"]["cluster"].Empty() ? true : RemoveWork(job));
    if (!gone) return {};
    return IgnoreNotFound(
        client_.PatchUnchanged(api::kFleetJob, job, api::FinalizerPatch(job, kFinalizer, false))
            .status());
  }

  // Returns whether it is gone, which it is only once the cluster has confirmed.
  Result<bool> RemoveWork(const Json& job) {
    BERTH_ASSIGN(const Json work, client_.Find(WorkRef(job)));
    if (work.IsNull()) return true;
    if (!api::IsDeleting(work)) BERTH_TRY(client_.Delete(api::kManifestWork, work));
    return false;
  }

  // Empty unless the job's cluster is available, and has reported since then.
  std::optional<engine::ClaimedPods> PodsReportedAfter(const Json& job, Time since) {
    const std::string& name = job["status"]["cluster"].Text();
    const ObjectPointer cluster = caches_.clusters.Get(name);
    if (!cluster || !api::HasTrueCondition(*cluster, api::kClusterAvailable)) return std::nullopt;
    return dispatch_.With(
        [&](engine::Dispatcher& dispatcher) -> std::optional<engine::ClaimedPods> {
          const engine::ClusterReport* report = dispatcher.room().ReportOf(name);
          if (!report || !report->FreshAt(Now()) || report->heard <= since) return std::nullopt;
          const auto pods = report->claimed.find(api::Namespace(job) + "/" + api::AttemptName(job));
          return pods == report->claimed.end() ? engine::ClaimedPods() : pods->second;
        });
  }

  bool HasStarted(const Json& job) {
    const std::optional<engine::Award> award = AwardOf(job);
    const std::string& cluster = job["status"]["cluster"].Text();
    return !job["status"]["startedAt"].IsNull() ||
           (award && award->bookings.contains(cluster) && award->bookings.at(cluster).started);
  }

  Status StopRepairs(const Json& work) {
    const Json patch = ReadOnlyPatch(work);
    return patch.IsNull() ? Status()
                          : client_.PatchUnchanged(api::kManifestWork, work, patch).status();
  }

  bool IsMember(const std::string& name) const {
    const ObjectPointer cluster = caches_.clusters.Get(name);
    return cluster && !api::IsDeleting(*cluster);
  }

  std::optional<engine::Award> AwardOf(const Json& job) {
    return dispatch_.AwardOf(api::kFleetJob, api::Key(job), api::DigestOfAttempt(job));
  }

  static kube::Ref WorkRef(const Json& job) {
    return {api::kManifestWork, job["status"]["cluster"].Text(), api::AttemptName(job)};
  }

  // Fails if the job has changed since it was read. A null member of `status` is removed.
  Status Say(const Json& job, const std::string& phase, const char* reason,
             const std::string& message, Json status = {}) {
    status.At("phase") = phase;
    status.At("reason") = reason;
    status.At("message") = message;
    return client_.PatchStatus(api::kFleetJob, job, status);
  }

  FleetJobs& jobs_;
  Dispatch& dispatch_;
  const bool beside_ocm_;
};

}  // namespace

void AddJobController(Assembly& hub, FleetJobs& jobs) { hub.Add<JobController>(hub, jobs); }

}  // namespace berth::hub
