#include "hub/fleet_jobs/fleet_jobs.h"

#include "api/fleet_job.h"
#include "hub/fleet_jobs/job_controller.h"
#include "hub/parts.h"
#include "hub/query/query.h"

namespace berth::hub {
namespace {

// Empty for a job that wants no room.
std::string VersionOf(const ObjectPointer& job) {
  if (!job || api::IsDeleting(*job) || !(*job)["status"]["finishedAt"].IsNull()) return "";
  return api::DigestOfAttempt(*job);
}

}  // namespace

FleetJobs::FleetJobs(Assembly& hub, Duration hold)
    : cache(hub.client, {api::kFleetJob}),
      hold_(hold),
      addon_namespaces_(hub.caches.works, [this, &hub](const std::string& ns) {
        for (const ObjectPointer& job : cache.List(ns + "/"))
          hub.dispatch.Refile(api::kFleetJob, api::Key(*job));
      }) {
  hub.informers.insert({&cache, &hub.caches.works});
  cache.OnChange([&hub](const ObjectPointer& before, const ObjectPointer& after) {
    if (VersionOf(before) != VersionOf(after))
      hub.dispatch.Refile(api::kFleetJob, api::Key(after ? *after : *before));
  });
}

Result<engine::Application> FleetJobs::ApplicationOf(const Json& job) const {
  BERTH_ASSIGN(engine::Application application, api::DecodeFleetJob(job, hold_));
  for (const std::string& cluster : addon_namespaces_.ClustersOf(application.ns))
    application.barred[cluster] = {"where an addon uses the namespace " + application.ns};
  return application;
}

Result<std::optional<Dispatch::Filing>> FleetJobs::File(const std::string& key) const {
  const ObjectPointer job = cache.Get(key);
  if (VersionOf(job).empty()) return std::nullopt;
  Dispatch::Filing filing;
  BERTH_ASSIGN(filing.application, ApplicationOf(*job));
  if (const Json& status = (*job)["status"]; !status["cluster"].Empty()) {
    filing.stored[status["cluster"].Text()] = {api::DeadlineOf(*job), !status["startedAt"].IsNull(),
                                               0};
  }
  return filing;
}

void AddFleetJobs(Assembly& hub, const PlacementOptions& options) {
  auto& jobs = hub.Keep<FleetJobs>(hub, options.hold);
  AddJobController(hub, jobs);
  AddQueries(hub, jobs, options);
}

}  // namespace berth::hub
