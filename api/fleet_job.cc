#include "api/fleet_job.h"

#include "api/job_manifests.h"
#include "api/job_workload.h"
#include "api/object.h"
#include "api/placement.h"
#include "base/spelling.h"

namespace berth::api {
namespace {

Result<engine::Placement> DecodeJobPlacement(const Json& spec) {
  if (!spec.IsNull()) {
    BERTH_TRY(RequireKnownFields(
        spec, {"clusterSets", "numberOfClusters", "predicates", "tolerations", "prioritizerPolicy",
               "spreadPolicy", "decisionStrategy", "sortBy", "scoreRateLimit"}));
  }
  BERTH_ASSIGN(engine::Placement placement, DecodePlacement({{"spec", spec}}));
  if (placement.count.value_or(1) != 1) return Invalid("numberOfClusters can only be 1");
  placement.count = 1;
  if (spec["prioritizerPolicy"]["configurations"].Empty()) placement.prioritizers.clear();
  return placement;
}

}  // namespace

Result<engine::Application> DecodeFleetJob(const Json& job, Duration hold) {
  const Json& spec = job["spec"];
  const std::string& ns = Namespace(job);
  if (IsReservedNamespace(ns)) return Invalid("the namespace {} is not for jobs", ns);
  BERTH_TRY(
      Within("spec", RequireKnownFields(spec, {"manifests", "placement", "startTimeoutSeconds",
                                               "ttlSecondsAfterFinished"})));
  engine::Application application{.ns = ns,
                                  .claim = ns + "/" + AttemptName(job),
                                  .digest = DigestOfAttempt(job),
                                  .since = Created(job),
                                  .hold = SecondsIn(spec["startTimeoutSeconds"]).value_or(hold),
                                  .pinned = true};
  BERTH_ASSIGN(application.placement,
               Within("spec.placement", DecodeJobPlacement(spec["placement"])));
  BERTH_ASSIGN(application.workload,
               Within("spec.manifests", DeriveWorkload(spec["manifests"], ns)));
  for (const Json& withdrawal : job["status"]["withdrawals"].Items()) {
    application.barred[withdrawal["cluster"].Text()] = {
        "in which it lately failed to start",
        ParseTime(withdrawal["time"].Text()).value_or(Time()) + application.hold};
  }
  return application;
}

int64_t AttemptOf(const Json& job) { return job["status"]["attempt"].Integer().value_or(1); }

std::string AttemptName(const Json& job) {
  return fmt::format("fleetjob-{}-{}", Uid(job), AttemptOf(job));
}

std::string DigestOfAttempt(const Json& job) {
  return fmt::format("{}/{}", AttemptName(job), Generation(job));
}

Time DeadlineOf(const Json& job) {
  return ParseTime(job["status"]["startBy"].Text()).value_or(Time());
}

std::optional<Duration> SecondsIn(const Json& field) {
  const std::optional<int64_t> seconds = field.Integer();
  if (seconds >= 0 && seconds <= INT32_MAX) return std::chrono::seconds(*seconds);
  return std::nullopt;
}

}  // namespace berth::api
