// The objects that a Job's plugins and volumes need beside its pods.
#pragma once

#include "api/volcano_job.h"
#include "kube/client.h"

namespace berth::scheduler::jobs {

// Creates those that are missing, and keeps the lists of hosts current. Creates none if the server
// refuses a trial of one, or if an object that no Job of this name made has one's name.
Status ProvideCompanions(kube::Client& client, const api::VolcanoJob& job);

// Deletes those that the Job still owns.
Status RemoveCompanions(kube::Client& client, const api::VolcanoJob& job);

// Fails with kAborted if the object has changed, as it does when a Job is deleted without it.
Status DeleteUnchanged(kube::Client& client, const kube::Ref& ref,
                       const std::string& resource_version);

}  // namespace berth::scheduler::jobs
